#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "remat/graph.hpp"
#include "remat/plan.hpp"

// Graphs and plans as text; see docs/formats.md. Link remat::text.
// Bad input never throws: it comes back as diagnostics.

namespace remat {

struct Diagnostic {
  enum class Severity : std::uint8_t { kWarning, kError };
  Severity severity = Severity::kError;
  /// From 1, or 0 when the message is about no one place.
  std::int32_t line = 0;
  /// In Unicode code points from 1, or 0 with no line.
  std::int32_t column = 0;
  /// One line of valid UTF-8 without control characters.
  std::string message;

  bool operator==(const Diagnostic&) const = default;
};

[[nodiscard]] bool has_errors(std::span<const Diagnostic> diagnostics);

enum class Format : std::uint8_t { kChallenge, kListing, kNamed, kJson, kDot };

/// Every form that is read: those of Format, in its order, and then other tools'.
enum class InputFormat : std::uint8_t {
  kChallenge,
  kListing,
  kNamed,
  kJson,
  kDot,
  kNodeLink,
  kMxnet,
  kMermaid,
  kEdgeList,
  kOnnx,
};

/// Where a file has its sizes.
enum class SizesFrom : std::uint8_t { kNodes, kEdges };

/// What must run: the output and what it depends on, or every operator.
enum class Require : std::uint8_t { kOutput, kAll };

/// The words that files and flags use: "challenge", "listing", "named", "json" and "dot", and for input also
/// "node-link", "mxnet", "mermaid", "edge-list" and "onnx"; "additive" and "overlap"; "output" and "all";
/// "ns", "us", "ms" and "s", with "" for no unit; "bytes" and "slots"; "nodes" and "edges". Parsing ignores
/// letter case.
[[nodiscard]] std::string_view to_string(Format format);
[[nodiscard]] std::string_view to_string(MemoryRule rule);
[[nodiscard]] std::string_view to_string(Require require);
[[nodiscard]] std::string_view to_string(TimeUnit unit);
[[nodiscard]] std::string_view to_string(InputFormat format);
[[nodiscard]] std::string_view to_string(MemoryUnit unit);
[[nodiscard]] std::optional<Format> parse_format(std::string_view word);
[[nodiscard]] std::optional<InputFormat> parse_input_format(std::string_view word);
[[nodiscard]] std::optional<MemoryUnit> parse_memory_unit(std::string_view word);
[[nodiscard]] std::optional<SizesFrom> parse_sizes_from(std::string_view word);
[[nodiscard]] std::optional<MemoryRule> parse_rule(std::string_view word);
[[nodiscard]] std::optional<Require> parse_require(std::string_view word);
[[nodiscard]] std::optional<TimeUnit> parse_time_unit(std::string_view word);

/// How to read a file that another tool wrote.
struct ReadOptions {
  /// The attributes that hold a node's size and its time.
  std::optional<std::string> size_key;
  std::optional<std::string> time_key;
  /// The sizes of an ONNX model's free dimensions, by name.
  std::map<std::string, std::int64_t> dims;
  /// Makes an estimated training step of an ONNX model.
  bool training = false;
  /// Reads the file as this, whatever it looks like.
  std::optional<InputFormat> input_format;
  /// Such as "4KiB" and "0.5". They stand for the sizes and times that the file leaves out.
  std::optional<std::string> default_size;
  std::optional<std::string> default_time;
  /// As in Overrides, so that sizes may be missing.
  bool unit_sizes = false;
  /// Without it, a node's own size wins over those on its edges.
  std::optional<SizesFrom> sizes_from;
  /// Reads `a -> b` as "a depends on b".
  bool reverse_edges = false;
  /// For a graph that release 0.1 stored in a link or a browser. That release took a missing size for one
  /// byte, and passed over `resident`, `outputs`, `results`, and sizes on edges unless their key was named.
  bool lenient = false;
  /// What messages call the options, by the command's flags such as "--size-key". Others go by their flags.
  std::map<std::string, std::string> option_names;

  [[nodiscard]] std::string name_of(const std::string& flag) const {
    const auto found = option_names.find(flag);
    return found == option_names.end() ? flag : found->second;
  }
};

/// What ReadOptions can say about a file. It is filled in even when there are errors.
struct Origin {
  /// Such as "ONNX" or "Mermaid", which count as Format::kJson. Empty for the forms that write_graph writes.
  std::string format;
  /// The attributes that hold numbers.
  std::vector<std::string> numeric_keys;
  std::vector<std::string> free_dims;
  /// Those of them whose sizes the error asks for.
  std::vector<std::string> missing_dims;
  /// What the file was taken for. Absent if it is no graph at all.
  std::optional<InputFormat> input_format;
  /// Whether some operators have no size, and whether only some have a time.
  bool lacks_sizes = false;
  bool lacks_times = false;
  /// Whether both nodes and edges have sizes.
  bool has_both_sizes = false;
  /// Whether ReadOptions::lenient made a difference.
  bool was_lenient = false;
  /// Whether it is no graph but an order of one, as read_plan takes.
  bool is_plan = false;
};

/// A graph with the settings that its text gave, or else its format's defaults.
struct GraphFile {
  /// Empty when there are errors.
  Graph graph;
  Format format = Format::kChallenge;
  std::optional<Bytes> budget;
  /// The output operator's name, or else its id. No operator need have either.
  std::optional<std::string> output;
  MemoryRule rule = MemoryRule::kAdditive;
  Require require = Require::kOutput;
  /// In order of place; long lists are cut.
  std::vector<Diagnostic> diagnostics;
  /// The percentage, such as "50%", if `budget` was given as one.
  std::optional<std::string> budget_share;
  Origin origin;
};

/// Reads an ONNX model, or any format in any supported encoding, compressed with gzip or not, telling them
/// apart by content.
[[nodiscard]] GraphFile read_graph(std::string_view bytes);
[[nodiscard]] GraphFile read_graph(std::string_view bytes, const ReadOptions& options);

/// What the format cannot hold of the graph: an error for what bears on plans, and a warning for what is only
/// for people. JSON holds everything.
[[nodiscard]] std::vector<Diagnostic> check_writable(const Graph& graph, Format format);

/// Text that read_graph turns back into the same graph and settings, less what check_writable warns of.
/// Throws std::invalid_argument if that has an error.
[[nodiscard]] std::string write_graph(const GraphFile& file, Format format);

/// The user's choices, which win over the file's.
struct Overrides {
  /// Such as "42467328", "40.5MiB", "2GB", "50%" (see file_order_peak) or "unlimited".
  std::optional<std::string> budget;
  std::optional<MemoryRule> rule;
  std::optional<Require> require;
  /// A name, or else an id.
  std::optional<std::string> output;
  std::int32_t lanes = 1;
  bool recompute = true;
  /// Operators whose names match one of these patterns, with `*` and `?`, are never recomputed.
  std::vector<std::string> once;
  /// Counts slots instead of bytes: every result has size 1 and there is no scratch memory.
  bool unit_sizes = false;
  /// More kept outputs: a name or else an id, which may go on with `[k]` for result k.
  std::vector<std::string> keep;
  /// False for a version 1 link; see Graph::counting_marks.
  bool count_marks = true;
};

struct ProblemSetup {
  /// Meaningless when there are errors. With no budget from anywhere, it has kMaxValue and a warning says so.
  Problem problem;
  /// About the settings only; the file's own are not repeated.
  std::vector<Diagnostic> diagnostics;
};

[[nodiscard]] ProblemSetup make_problem(const GraphFile& file, const Overrides& overrides = {});

struct Bandwidth {
  /// For PartitionProblem. 0 when there are errors.
  double value = 0;
  /// Such as "25 GB/s (25 B per ns)".
  std::string meaning;
  std::vector<Diagnostic> diagnostics;
};

/// Reads a rate such as "25 GB/s" or "100 Gbit/s" for a graph with a time unit, and for any graph a bare
/// number of bytes in one unit of its time.
[[nodiscard]] Bandwidth read_bandwidth(std::string_view text, const Graph& graph);

struct PlanFile {
  /// Empty when there are errors.
  Plan plan;
  /// The line on which each run is written.
  std::vector<std::int32_t> lines;
  /// The lane count that the text states, or else that its lane numbers imply.
  std::optional<std::int32_t> lanes;
  /// The first thing that the text says beyond its runs and that does not hold: a wrong `free`, or a time
  /// or peak that is not the replay's. Like Replay::violation, it makes the plan invalid, not unreadable.
  std::optional<Diagnostic> flaw;
  std::vector<Diagnostic> diagnostics;
  /// False for a version 1 plan on a graph with marks: it was checked with Graph::counting_marks(false), and
  /// shows the figures that it showed only when replayed so.
  bool counts_marks = true;
};

/// Reads a list of ids or names, a JSON plan, `run` and `free` operations, the report or CSV of `remat
/// solve`, or a numbered list as other solvers print one.
[[nodiscard]] PlanFile read_plan(std::string_view bytes, const Problem& problem);

}  // namespace remat
