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

// Computation graphs, and how to build one. The rules that give them meaning are in docs/model.md.
namespace remat {

using Bytes = std::int64_t;
using Time = std::int64_t;
/// Identifies an operator as the user wrote it.
using OpId = std::int64_t;
/// An operator's position in a Graph, from 0. Inputs always come before their readers.
using OpIndex = std::int32_t;
/// A result's position in a Graph, from 0, in the order of the operators. It equals the operator's position
/// when every operator has one result.
using ResultIndex = std::int32_t;

/// No value or total may exceed this, since JavaScript numbers are exact only up to here.
inline constexpr std::int64_t kMaxValue = (std::int64_t{1} << 53) - 1;

/// Names a result as the user would: by its operator's id, and by its number in that operator, from 0.
///
/// An id alone stands for the first result, so `.inputs = {3, {4, 1}}` reads result 0 of operator 3 and
/// result 1 of operator 4.
struct ResultRef {
  constexpr ResultRef() = default;
  // NOLINTNEXTLINE(*-explicit-*): an id converts, as it does in a graph's text.
  constexpr ResultRef(OpId id, std::int32_t number = 0) : op(id), result(number) {}

  OpId op = 0;
  std::int32_t result = 0;

  auto operator<=>(const ResultRef&) const = default;
};

/// Says how an operator uses storage. Every result that it names must be one of the operator's inputs.
struct BufferMarks {
  /// The first result may take this input's storage.
  std::optional<ResultRef> inplace;
  /// The first result is a view of this input.
  std::optional<ResultRef> identity;
  /// These inputs must have run, but their bytes are not read.
  std::vector<ResultRef> ignores;
  /// The caller stores the results, so they count no bytes.
  bool external = false;
  /// Allocation puts the results in this device's arena.
  std::int32_t device = 0;

  bool operator==(const BufferMarks&) const = default;
};

/// Describes one operator to GraphBuilder.
struct Operator {
  OpId id = 0;
  std::string name;
  /// These results must exist before it runs. One that is listed twice counts once.
  std::vector<ResultRef> inputs;
  /// This much scratch memory is held while the operator runs.
  Bytes run_mem = 0;
  /// This is the size of its only result. It is not read if `results` is given.
  Bytes output_mem = 0;
  Time time_cost = 0;
  /// If true, no plan may run it again. Set it for an operator that is random or has a side effect.
  bool once = false;
  BufferMarks marks;
  /// An operator with several results gives their sizes here.
  std::vector<Bytes> results;
  /// Reports group operators by this dotted module path. It changes no plan.
  std::string scope;
  /// Reports show these texts, such as `bf16[8,768]`. Give one for each result, or none.
  std::vector<std::string> shapes;
  /// A node that is named by its label keeps its identifier here. Plans and settings may use either.
  std::string alias;
  /// It reads the weights at these positions in GraphTraits::weights.
  std::vector<std::int32_t> weights;

  bool operator==(const Operator&) const = default;
};

enum class TimeUnit : std::uint8_t { kNone, kNanosecond, kMicrosecond, kMillisecond, kSecond };

/// Says what a graph's times mean to people: a Time `t` stands for t / 10^decimals units.
struct TimeScale {
  static constexpr std::int32_t kMaxDecimals = 15;

  TimeUnit unit = TimeUnit::kNone;
  std::int32_t decimals = 0;

  bool operator==(const TimeScale&) const = default;
};

/// Says what a graph's sizes count. A graph that was given no sizes counts a slot for each result.
enum class MemoryUnit : std::uint8_t { kBytes, kSlots };

/// Holds what a graph has besides its operators.
struct GraphTraits {
  /// These results are required, and their latest copies are held to the end of a plan.
  std::vector<ResultRef> outputs;
  /// These bytes, such as a model's weights, count from the start of a plan to its end.
  Bytes resident = 0;
  TimeScale time_scale;
  MemoryUnit memory_unit = MemoryUnit::kBytes;
  /// If true, some sizes depend on data and count at their largest, so figures of memory are upper bounds.
  bool upper_bound = false;
  /// These are the sizes of the parts of `resident` whose readers are known. A pipeline stage holds those
  /// that it reads, and the rest of `resident`.
  std::vector<Bytes> weights;
  /// If true, the graph is a training step that was derived from a model's forward pass, not traced.
  bool estimated = false;

  bool operator==(const GraphTraits&) const = default;
};

namespace detail {
struct GraphData;
}

/// An immutable acyclic graph. Copies share their data, so pass it by value and use it on any thread.
///
/// Operators keep the order in which they were added, except that one added before an input of its own
/// comes after that input. This order is the "file order".
///
/// Positions are not checked: the caller must keep each OpIndex below size() and each ResultIndex below
/// result_count(). The spans and string views that are returned last as long as any copy of the graph.
class Graph {
 public:
  Graph();

  [[nodiscard]] OpIndex size() const;
  [[nodiscard]] OpId id(OpIndex op) const;
  [[nodiscard]] std::string_view name(OpIndex op) const;
  /// Returns the operators that must have run before it, whether it reads or ignores them. Each occurs once,
  /// in the order given.
  [[nodiscard]] std::span<const OpIndex> inputs(OpIndex op) const;
  /// Returns the operators that have it among their inputs, each once and in ascending order.
  [[nodiscard]] std::span<const OpIndex> readers(OpIndex op) const;
  [[nodiscard]] Bytes run_mem(OpIndex op) const;
  /// Returns the total of its results' sizes, whether or not they take memory.
  [[nodiscard]] Bytes output_mem(OpIndex op) const;
  [[nodiscard]] Time time_cost(OpIndex op) const;
  [[nodiscard]] bool once(OpIndex op) const;
  /// Returns the marks as they were written. To learn what they mean for memory, call `reads`, `view_of`,
  /// `inplace_of` and `result_bytes`.
  [[nodiscard]] const BufferMarks& marks(OpIndex op) const;
  /// These two return an empty text for an operator that has none.
  [[nodiscard]] std::string_view scope(OpIndex op) const;
  [[nodiscard]] std::string_view alias(OpIndex op) const;
  /// Returns the positions in GraphTraits::weights of those that it reads, each once and in ascending order.
  [[nodiscard]] std::span<const std::int32_t> weights(OpIndex op) const;
  /// Returns the operator as it could be added to a builder, for making a changed copy of the graph.
  [[nodiscard]] Operator describe(OpIndex op) const;

  /// Tells whether `inputs` and `output_mem` say all there is to say about memory: every operator makes one
  /// fresh result and reads all its inputs, and nothing is kept or resident.
  [[nodiscard]] bool is_plain() const { return plain_; }

  [[nodiscard]] ResultIndex result_count() const;
  /// Returns where the operator's results begin. Given size(), it returns result_count().
  [[nodiscard]] ResultIndex first_result(OpIndex op) const;
  /// Returns the positions of the operator's results, of which there is at least one.
  [[nodiscard]] auto results(OpIndex op) const {
    return std::views::iota(first_result(op), first_result(op + 1));
  }
  /// Returns the inputs that are not ignored. Each occurs once, in the order given.
  [[nodiscard]] std::span<const ResultIndex> reads(OpIndex op) const;
  /// Returns the input that its first result is a view of, if there is one.
  [[nodiscard]] std::optional<ResultIndex> view_of(OpIndex op) const;
  /// Returns the input whose storage its first result takes, in a run that is that storage's only unfinished
  /// reader. There is none if no run ever can: the sizes differ, either is external, the input is ignored or
  /// the result is a view.
  [[nodiscard]] std::optional<ResultIndex> inplace_of(OpIndex op) const;

  [[nodiscard]] OpIndex producer(ResultIndex result) const;
  /// Returns the operators that have it among their `reads`, each once and in ascending order.
  [[nodiscard]] std::span<const OpIndex> result_readers(ResultIndex result) const;
  /// Returns the size as it was written, even for a result that takes no memory.
  [[nodiscard]] Bytes result_size(ResultIndex result) const;
  /// Returns the memory that a copy of it takes, which is 0 for a view or an external result.
  [[nodiscard]] Bytes result_bytes(ResultIndex result) const;
  /// Returns the result whose storage a view shows, through any number of views. Any other result is its own
  /// base.
  [[nodiscard]] ResultIndex base(ResultIndex result) const;
  /// Tells whether it is one of `outputs`.
  [[nodiscard]] bool is_kept(ResultIndex result) const;
  /// Returns an empty text for a result that has no shape.
  [[nodiscard]] std::string_view shape(ResultIndex result) const;
  [[nodiscard]] ResultRef reference(ResultIndex result) const;

  /// Returns the kept outputs. Each occurs once, in the order given.
  [[nodiscard]] std::span<const ResultIndex> outputs() const;
  [[nodiscard]] Bytes resident() const;
  [[nodiscard]] TimeScale time_scale() const;
  [[nodiscard]] bool counts_slots() const { return traits().memory_unit == MemoryUnit::kSlots; }
  /// When making a changed copy of the graph, pass these to GraphBuilder::build.
  [[nodiscard]] const GraphTraits& traits() const;
  /// Returns the same operators with other traits. Throws GraphError if the traits do not suit them.
  [[nodiscard]] Graph with(const GraphTraits& traits) const;

  [[nodiscard]] std::optional<OpIndex> find_id(OpId id) const;
  /// Names may repeat, and this finds the operator that was added last. It takes linear time.
  [[nodiscard]] std::optional<OpIndex> find_name(std::string_view name) const;
  [[nodiscard]] std::optional<ResultIndex> find_result(ResultRef reference) const;

 private:
  friend class GraphBuilder;
  explicit Graph(std::shared_ptr<const detail::GraphData> data);
  std::shared_ptr<const detail::GraphData> data_;
  bool plain_ = true;
};

/// Gives one reason why operators do not form a graph.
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
  /// This call of GraphBuilder::add, counted from 0, is at fault. For kBadTraits it is 0.
  std::int32_t position = 0;
  /// For kDuplicateId, kUnknownInput, kUnknownResult and kBadMark, the fault concerns this id.
  OpId id = 0;
  std::string message;
};

class GraphError : public std::invalid_argument {
 public:
  explicit GraphError(std::vector<GraphFault> faults);
  /// Returns at least one fault. A long list is cut short.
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

  /// Copies the operator. Nothing is checked until `build`, so its inputs may be added later.
  void add(const Operator& op);
  /// Returns the graph, or throws GraphError with what is wrong. Either way the builder is left empty.
  [[nodiscard]] Graph build(const GraphTraits& traits = {});

 private:
  struct Draft;
  std::unique_ptr<Draft> draft_;
};

}  // namespace remat
