#include "text/link/fields.hpp"

#include <algorithm>
#include <span>

#include "text/read/characters.hpp"
#include "text/read/formats.hpp"
#include "text/read/version_1.hpp"

namespace remat::link {
namespace {

using Kind = Unreadable::Kind;

constexpr std::string_view kGraph = "graph";
constexpr std::string_view kPlan = "plan";
constexpr std::string_view kStarts = "starts";
/// Begins the name of a field that a reader must not pass over, because it changes what the others mean.
constexpr char kEssential = '!';
/// Says that the graph's marks count as memory, which they did not at first.
constexpr std::string_view kMarksCount = "!marks";
/// If that field is absent, the caller is given this setting.
constexpr std::string_view kMarks = "marks";
constexpr std::string_view kInAllocation = "allocation";
/// Says that the graph's missing figures are not made up, as they were at first.
constexpr std::string_view kFiguresHold = "!figures";
/// If that field is absent, the caller is given this setting; see ReadOptions::lenient.
constexpr std::string_view kLenient = "lenient";
constexpr std::size_t kLongestName = 64;

bool is_name(std::string_view name) {
  const auto fits = [](char c) { return text::is_letter(c) || text::is_digit(c) || c == '.' || c == '-'; };
  return !name.empty() && name.size() <= kLongestName && std::ranges::all_of(name, fits);
}

/// Records a name, or returns false if it is malformed or has been seen.
bool add_name(std::vector<std::string_view>& seen, std::string_view name) {
  if (!is_name(name) || std::ranges::find(seen, name) != seen.end()) return false;
  seen.push_back(name);
  return true;
}

/// Lists the ways in which a graph's figures depend on the release that made its link.
struct Dependence {
  bool on_marks = false;
  bool on_lenience = false;
};

/// Finds only those that are `asked` for, since a link that states one needs no reading for it.
Dependence dependence_of(std::string_view graph, Dependence asked) {
  // Spares most graphs from being read twice.
  const std::string folded = text::folded_key(graph);
  const auto has = [&](const char* word) { return folded.find(word) != text::kNowhere; };
  const InputFormat format = text::detect_format(graph).format.id;
  asked.on_marks = asked.on_marks && (has("inplace") || has("identity") || has("ignores") || has("external"));
  asked.on_lenience = asked.on_lenience && format != InputFormat::kJson &&
                      (format > InputFormat::kJson || has("resident") || has("outputs") || has("timeunit"));
  if (!asked.on_marks && !asked.on_lenience) return {};
  const GraphFile file = text::read_graph(graph, text::Limits{}, {.lenient = true});
  return {asked.on_marks && text::from_version_1(file.graph, Version1::kForPlans).has_value(),
          asked.on_lenience && file.origin.was_lenient};
}

/// Release 0.1 took lines of operators with `->` in their names for edges. A plan for those other operators
/// would keep the graph from opening.
bool is_plan_for_misreading(const State& state) {
  if (!state.plan || state.graph.find("->") == text::kNowhere) return false;
  if (text::detect_format(state.graph).format.id >= InputFormat::kJson) return false;
  const Graph graph = text::read_graph(state.graph, text::Limits{}).graph;
  return graph.size() > 0 &&
         !std::ranges::all_of(state.plan->ids, [&](OpId id) { return graph.find_id(id).has_value(); });
}

/// Appends the number as unsigned LEB128.
void append_number(std::string& bytes, std::uint64_t number) {
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>((number & 0x7FU) | 0x80U);
  bytes += static_cast<char>(number);
}

/// Eight bytes hold twice kMaxValue, which is the most that is ever written.
std::uint64_t take_number(std::string_view& bytes) {
  std::uint64_t number = 0;
  for (unsigned shift = 0; shift < 8 * 7 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<std::uint8_t>(bytes.front());
    bytes.remove_prefix(1);
    number |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return number;
  }
  throw Unreadable(Kind::kDamaged);
}

void append_field(std::string& bytes, std::string_view name, std::string_view value) {
  for (const std::string_view part : {name, value}) {
    append_number(bytes, part.size());
    bytes += part;
  }
}

std::string_view take_part(std::string_view& bytes) {
  const std::uint64_t size = take_number(bytes);
  if (size > bytes.size()) throw Unreadable(Kind::kDamaged);
  const std::string_view part = bytes.substr(0, static_cast<std::size_t>(size));
  bytes.remove_prefix(part.size());
  return part;
}

/// Plans mostly count upwards, so the differences are small and repeat.
std::string write_differences(std::span<const std::int64_t> values) {
  std::string bytes;
  std::int64_t last = 0;
  for (const std::int64_t value : values) {
    if (value < 0 || value > kMaxValue) throw std::invalid_argument("an id or a start is out of range");
    const std::int64_t step = value - std::exchange(last, value);
    append_number(bytes, static_cast<std::uint64_t>(step < 0 ? -2 * step - 1 : 2 * step));
  }
  return bytes;
}

std::vector<std::int64_t> read_differences(std::string_view bytes, const Limits& limits) {
  std::vector<std::int64_t> values;
  for (std::int64_t value = 0; !bytes.empty();) {
    if (values.size() == limits.runs) throw Unreadable(Kind::kTooLarge);
    const auto coded = static_cast<std::int64_t>(take_number(bytes));
    value += coded % 2 == 0 ? coded / 2 : -(coded + 1) / 2;
    if (value < 0 || value > kMaxValue) throw Unreadable(Kind::kDamaged);
    values.push_back(value);
  }
  return values;
}

void append_plan(std::string& bytes, const StoredPlan& plan, const Limits& limits) {
  if (plan.ids.size() > limits.runs) throw std::invalid_argument("the plan has too many runs for a link");
  append_field(bytes, kPlan, write_differences(plan.ids));
  if (plan.starts.empty()) return;
  if (plan.starts.size() != plan.ids.size()) throw std::invalid_argument("each run must have one start");
  append_field(bytes, kStarts, write_differences(plan.starts));
}

}  // namespace

std::string write_fields(const State& state, const Limits& limits) {
  if (state.fields.size() > limits.fields)
    throw std::invalid_argument("there are too many fields for a link");
  std::string bytes;
  append_field(bytes, kGraph, state.graph);
  std::vector<std::string_view> seen{kGraph, kPlan, kStarts};
  for (const auto& [name, value] : state.fields) {
    if (!add_name(seen, name)) throw std::invalid_argument(text::cite(name) + " cannot name a field");
    if (name != kLenient) append_field(bytes, name, value);
  }
  const Dependence depends =
      dependence_of(state.graph, {.on_marks = std::ranges::count(seen, kMarks) == 0,
                                  .on_lenience = std::ranges::count(seen, kLenient) == 0});
  if (depends.on_marks) append_field(bytes, kMarksCount, "");
  if (depends.on_lenience) append_field(bytes, kFiguresHold, "");
  if (state.plan) append_plan(bytes, *state.plan, limits);
  if (bytes.size() > limits.bytes) throw std::invalid_argument("the graph is too large for a link or a file");
  return bytes;
}

State read_fields(std::string_view bytes, const Limits& limits) {
  State state;
  std::vector<Time> starts;
  std::vector<std::string_view> seen;
  bool marks_count = false;
  bool figures_hold = false;
  while (!bytes.empty()) {
    const std::string_view name = take_part(bytes);
    const std::string_view value = take_part(bytes);
    if ((name == kMarksCount || name == kFiguresHold) && value.empty()) {
      (name == kMarksCount ? marks_count : figures_hold) = true;
      continue;
    }
    if (name.starts_with(kEssential)) throw Unreadable(Kind::kNewer);
    if (!add_name(seen, name)) throw Unreadable(Kind::kDamaged);
    if (name == kGraph) {
      state.graph = value;
    } else if (name == kPlan) {
      state.plan = {.ids = read_differences(value, limits)};
    } else if (name == kStarts) {
      starts = read_differences(value, limits);
    } else {
      state.fields.emplace_back(name, value);
    }
    if (state.fields.size() > limits.fields) throw Unreadable(Kind::kTooLarge);
  }
  const bool starts_fit = starts.empty() || (state.plan && starts.size() == state.plan->ids.size());
  if (!starts_fit || std::ranges::find(seen, kGraph) == seen.end()) throw Unreadable(Kind::kDamaged);
  if (state.plan) state.plan->starts = std::move(starts);
  if (is_plan_for_misreading(state)) state.plan.reset();
  const Dependence depends =
      dependence_of(state.graph, {.on_marks = !marks_count && std::ranges::count(seen, kMarks) == 0,
                                  .on_lenience = !figures_hold && std::ranges::count(seen, kLenient) == 0});
  if (depends.on_marks) state.fields.emplace_back(kMarks, kInAllocation);
  if (depends.on_lenience) state.fields.emplace_back(kLenient, "true");
  if (state.fields.size() > limits.fields) throw Unreadable(Kind::kTooLarge);
  return state;
}

}  // namespace remat::link
