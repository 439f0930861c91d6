#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ranges>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace remat {

using Bytes = std::int64_t;
using Time = std::int64_t;
/// An operator's identity as the user wrote it.
using OpId = std::int64_t;
/// An operator's position in a Graph, from 0. Inputs always come before their readers.
using OpIndex = std::int32_t;
/// A result's position in a Graph, from 0, in the order of the operators. It equals the operator's position
/// when every operator has one result.
using ResultIndex = std::int32_t;

/// The largest value or total supported: JavaScript numbers are exact up to here.
inline constexpr std::int64_t kMaxValue = (std::int64_t{1} << 53) - 1;

/// A result as the user wrote it: an operator's id, and which of its results, from 0.
struct ResultRef {
  OpId op = 0;
  std::int32_t result = 0;

  auto operator<=>(const ResultRef&) const = default;
};

/// How an operator uses storage; see docs/model.md. Every result named must be one of its inputs.
struct BufferMarks {
  /// Result 0 may take this input's storage.
  std::optional<OpId> inplace;
  /// Result 0 is a view of this input.
  std::optional<OpId> identity;
  /// These inputs must have run, but their bytes are not read.
  std::vector<OpId> ignores;
  /// The caller stores the results, so they count no bytes.
  bool external = false;
  /// The arena that allocation puts them in.
  std::int32_t device = 0;
  /// Which result of `inplace`, of `identity` and of each of `ignores` is meant. Missing ones are 0.
  std::int32_t inplace_result = 0;
  std::int32_t identity_result = 0;
  std::vector<std::int32_t> ignored_results;

  [[nodiscard]] ResultRef ignored(std::size_t position) const;
  void add_ignored(ResultRef input);

  bool operator==(const BufferMarks&) const = default;
};

/// One operator, as given to GraphBuilder.
struct Operator {
  OpId id = 0;
  std::string name;
  /// A result listed twice counts once.
  std::vector<OpId> inputs;
  /// Scratch memory, held only while the operator runs.
  Bytes run_mem = 0;
  /// The size of its only result. Not read if there are `results`.
  Bytes output_mem = 0;
  Time time_cost = 0;
  /// Never recomputed.
  bool once = false;
  BufferMarks marks;
  /// Which result of each of `inputs` is meant. Missing ones are 0.
  std::vector<std::int32_t> input_results;
  /// The sizes of its results, if it has several.
  std::vector<Bytes> results;
  /// For people: a dotted module path, and a text such as `bf16[8,768]` for each result or for none.
  std::string scope;
  std::vector<std::string> shapes;
  /// The identifier of a node that is named by its label. Plans and settings may use either.
  std::string alias;
  /// The positions in GraphTraits::weights of those that it reads.
  std::vector<std::int32_t> weights;

  [[nodiscard]] ResultRef input(std::size_t position) const;
  void add_input(ResultRef input);

  bool operator==(const Operator&) const = default;
};

enum class TimeUnit : std::uint8_t { kNone, kNanosecond, kMicrosecond, kMillisecond, kSecond };

/// What a graph's times mean to people: a Time `t` stands for t / 10^decimals units.
struct TimeScale {
  static constexpr std::int32_t kMaxDecimals = 15;

  TimeUnit unit = TimeUnit::kNone;
  std::int32_t decimals = 0;

  bool operator==(const TimeScale&) const = default;
};

/// What a graph's sizes count. One that was given no sizes counts a slot for each result.
enum class MemoryUnit : std::uint8_t { kBytes, kSlots };

/// What a graph has besides its operators.
struct GraphTraits {
  /// Results that are required, and whose latest copies are held to the end.
  std::vector<ResultRef> outputs;
  /// Bytes that count from start to end.
  Bytes resident = 0;
  TimeScale time_scale;
  MemoryUnit memory_unit = MemoryUnit::kBytes;
  /// Some sizes depend on data and count at their largest, so figures of memory are upper bounds.
  bool upper_bound = false;
  /// The sizes of the parts of `resident` whose readers are known. A pipeline stage holds those that it
  /// reads, and the rest of `resident`.
  std::vector<Bytes> weights;
  /// It is a training step that was derived from a model's forward pass, not traced.
  bool estimated = false;

  bool operator==(const GraphTraits&) const = default;
};

namespace detail {
struct GraphData;
}

/// An immutable acyclic graph. Copies share their data.
///
/// Operators keep the order in which they were added, except that one added before an input of its own
/// comes after that input. This order is the "file order".
class Graph {
 public:
  Graph();

  [[nodiscard]] OpIndex size() const;
  [[nodiscard]] OpId id(OpIndex op) const;
  [[nodiscard]] std::string_view name(OpIndex op) const;
  /// The operators that must have run before it, be they read or ignored. Distinct, in the order given.
  [[nodiscard]] std::span<const OpIndex> inputs(OpIndex op) const;
  /// The operators that have it among their inputs. Distinct, ascending.
  [[nodiscard]] std::span<const OpIndex> readers(OpIndex op) const;
  [[nodiscard]] Bytes run_mem(OpIndex op) const;
  /// The total of its results' sizes, whether or not they take memory.
  [[nodiscard]] Bytes output_mem(OpIndex op) const;
  [[nodiscard]] Time time_cost(OpIndex op) const;
  [[nodiscard]] bool once(OpIndex op) const;
  /// As written. What they mean for memory is in `reads`, `view_of`, `inplace_of` and `result_bytes`.
  [[nodiscard]] const BufferMarks& marks(OpIndex op) const;
  /// Each is empty if it has none.
  [[nodiscard]] std::string_view scope(OpIndex op) const;
  [[nodiscard]] std::string_view alias(OpIndex op) const;
  /// Positions in GraphTraits::weights. Distinct, ascending.
  [[nodiscard]] std::span<const std::int32_t> weights(OpIndex op) const;
  /// The operator as it could be added to a builder, for making a changed copy of the graph.
  [[nodiscard]] Operator describe(OpIndex op) const;

  /// Whether `inputs` and `output_mem` say all there is to say about memory: every operator makes one fresh
  /// result and reads all its inputs, and nothing is kept or resident.
  [[nodiscard]] bool is_plain() const { return plain_; }

  [[nodiscard]] ResultIndex result_count() const;
  /// Also takes size(), and then gives result_count().
  [[nodiscard]] ResultIndex first_result(OpIndex op) const;
  /// Never empty.
  [[nodiscard]] auto results(OpIndex op) const {
    return std::views::iota(first_result(op), first_result(op + 1));
  }
  /// The inputs that are not ignored. Distinct, in the order given.
  [[nodiscard]] std::span<const ResultIndex> reads(OpIndex op) const;
  /// The input that its first result is a view of.
  [[nodiscard]] std::optional<ResultIndex> view_of(OpIndex op) const;
  /// The input whose storage its first result takes, in a run that is that storage's only unfinished reader.
  /// Absent if no run ever can: the sizes differ, either is external, the input is ignored or the result is
  /// a view.
  [[nodiscard]] std::optional<ResultIndex> inplace_of(OpIndex op) const;

  [[nodiscard]] OpIndex producer(ResultIndex result) const;
  /// The operators that have it among their `reads`. Distinct, ascending.
  [[nodiscard]] std::span<const OpIndex> result_readers(ResultIndex result) const;
  /// As written.
  [[nodiscard]] Bytes result_size(ResultIndex result) const;
  /// The memory that a copy of it takes: 0 for a view or an external result.
  [[nodiscard]] Bytes result_bytes(ResultIndex result) const;
  /// The result whose storage a view shows, through any number of views. Any other result is its own base.
  [[nodiscard]] ResultIndex base(ResultIndex result) const;
  /// Whether it is one of `outputs`.
  [[nodiscard]] bool is_kept(ResultIndex result) const;
  /// Empty if it has none.
  [[nodiscard]] std::string_view shape(ResultIndex result) const;
  [[nodiscard]] ResultRef reference(ResultIndex result) const;

  /// The kept outputs. Distinct, in the order given.
  [[nodiscard]] std::span<const ResultIndex> outputs() const;
  [[nodiscard]] Bytes resident() const;
  [[nodiscard]] TimeScale time_scale() const;
  [[nodiscard]] bool counts_slots() const { return traits().memory_unit == MemoryUnit::kSlots; }
  /// For GraphBuilder::build, when making a changed copy of the graph.
  [[nodiscard]] const GraphTraits& traits() const;
  /// The same operators with other traits. Throws GraphError.
  [[nodiscard]] Graph with(const GraphTraits& traits) const;

  /// The same graph, with its marks counting as usual or, as version 1 plans and links had it, only in
  /// allocation, which makes it plain. They always count in a graph that version 1 could not describe.
  [[nodiscard]] Graph counting_marks(bool count) const;
  /// False only if counting_marks(false) made a difference.
  [[nodiscard]] bool counts_marks() const;

  [[nodiscard]] std::optional<OpIndex> find_id(OpId id) const;
  /// Names may repeat; this is the one added last.
  [[nodiscard]] std::optional<OpIndex> find_name(std::string_view name) const;
  [[nodiscard]] std::optional<ResultIndex> find_result(ResultRef reference) const;

 private:
  friend class GraphBuilder;
  explicit Graph(std::shared_ptr<const detail::GraphData> data);
  std::shared_ptr<const detail::GraphData> data_;
  bool plain_ = true;
};

/// One reason why operators do not form a graph.
struct GraphFault {
  enum class Kind : std::uint8_t {
    kBadValue,
    kTotalTooLarge,
    kDuplicateId,
    kUnknownInput,
    kBadMark,
    kCycle,
    /// An input's operator has no such result.
    kUnknownResult,
    /// The fault is in the GraphTraits.
    kBadTraits,
  };
  Kind kind = Kind::kBadValue;
  /// Which call of GraphBuilder::add is at fault, from 0; 0 for kBadTraits.
  std::int32_t position = 0;
  /// The id concerned, for kDuplicateId, kUnknownInput, kUnknownResult and kBadMark.
  OpId id = 0;
  std::string message;
};

class GraphError : public std::invalid_argument {
 public:
  explicit GraphError(std::vector<GraphFault> faults);
  /// Never empty; long lists are cut.
  [[nodiscard]] const std::vector<GraphFault>& faults() const { return faults_; }

 private:
  std::vector<GraphFault> faults_;
};

/// Collects operators in any order and checks them together.
class GraphBuilder {
 public:
  GraphBuilder();
  GraphBuilder(GraphBuilder&&) noexcept;
  GraphBuilder& operator=(GraphBuilder&&) noexcept;
  ~GraphBuilder();

  void add(const Operator& op);
  /// Throws GraphError. Leaves the builder empty.
  [[nodiscard]] Graph build();
  [[nodiscard]] Graph build(const GraphTraits& traits);

 private:
  struct Draft;
  std::unique_ptr<Draft> draft_;
};

}  // namespace remat
