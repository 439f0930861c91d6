#include "text/read/missing_figures.hpp"

#include <algorithm>

#include "text/read/characters.hpp"

namespace remat::text {
namespace {

constexpr std::size_t kMaxKeys = 50;
constexpr std::size_t kMaxKeyLength = 100;

/// Tells whether one letter added, lost, changed or swapped with its neighbour turns `a` into `b`.
bool is_slip(std::string_view a, std::string_view b) {
  for (; !a.empty() && b.starts_with(a.front()); b.remove_prefix(1)) a.remove_prefix(1);
  for (; !a.empty() && b.ends_with(a.back()); b.remove_suffix(1)) a.remove_suffix(1);
  return a != b && (std::max(a.size(), b.size()) == 1 || (a.size() == 2 && std::string{a[1], a[0]} == b));
}

}  // namespace

void count_slots(Operator& op) {
  op.run_mem = 0;
  op.output_mem = 1;
  std::ranges::fill(op.results, 1);
  op.weights.clear();
}

void count_slots(GraphTraits& traits) {
  traits = {.outputs = traits.outputs, .time_scale = traits.time_scale, .memory_unit = MemoryUnit::kSlots};
}

void MissingFigures::note_key(std::string_view key) {
  std::vector<std::string>& keys = origin_.numeric_keys;
  if (keys.size() < kMaxKeys && key.size() <= kMaxKeyLength && std::ranges::find(keys, key) == keys.end())
    keys.emplace_back(key);
}

void MissingFigures::offer(std::string_view key, std::string_view value, Place place) {
  if (unused_.size() == kMaxKeys || std::ranges::find(unused_, key, &Mention::word) != unused_.end()) return;
  if (!looks_numeric(value)) return;
  if (!parse_fraction(value, 0, '.').error.empty() && !parse_number(value, Quantity::kSize).error.empty())
    return;
  unused_.push_back({std::string(key), place});
  note_key(key);
}

const Operator* MissingFigures::complete(const Operator& op, Place place) {
  ++operators_;
  has_scratch_ = has_scratch_ || op.run_mem > 0;
  const bool sizeless = lacks_sizes(op);
  if (!sizeless && op.time_cost != kUnset && !options_.unit_sizes) return nullptr;
  const auto stand_in = [&](Gap& gap, const auto& read) {
    if (gap.count++ > 0) return gap.stand_in;
    gap.first = {op.name, place};
    source_.attempt([&] { gap.stand_in = read(); });
    return gap.stand_in;
  };
  completed_ = op;
  if (sizeless) {
    completed_.output_mem = stand_in(sizes_, [&] {
      return source_.number(options_.default_size.value_or("1"), Quantity::kSize,
                            options_.name_of("--default-size"), nullptr);
    });
    std::ranges::fill(completed_.results, completed_.output_mem);
  }
  if (op.time_cost == kUnset) {
    completed_.time_cost = stand_in(times_, [&] {
      return source_.times().read(options_.default_time.value_or("1"), options_.name_of("--default-time"),
                                  nullptr);
    });
  }
  if (options_.unit_sizes) count_slots(completed_);
  return &completed_;
}

std::string MissingFigures::lacking(const Gap& gap, std::string_view what) {
  const std::string others =
      gap.count == 1 ? " has no " : " and " + std::to_string(gap.count - 1) + " more have no ";
  return cite(gap.first.word) + others + std::string(what);
}

std::string MissingFigures::unused_keys() const {
  std::vector<std::string> keys;
  keys.reserve(unused_.size());
  for (const Mention& key : unused_) keys.push_back(key.word);
  return keys.empty() ? "" : ", and the file has numbers under " + cite_some(keys);
}

void MissingFigures::check_named(const std::optional<std::string>& key, std::string_view flag,
                                 const Gap& gap) const {
  if (key && gap.count == operators_)
    fail(nullptr, "nothing has the attribute " + cite(*key) + " that " + options_.name_of(std::string(flag)) +
                      " names" + unused_keys());
}

void MissingFigures::settle_sizes(GraphTraits& traits) {
  check_named(options_.size_key, "--size-key", sizes_);
  if (options_.unit_sizes) count_slots(traits);
  if (sizes_.count == 0 || allows_gaps() || traits.memory_unit == MemoryUnit::kSlots) return;
  const bool has_none = sizes_.count == operators_ && !has_scratch_ && traits.resident == 0;
  if (has_none && unused_.empty()) {
    traits.memory_unit = MemoryUnit::kSlots;
    falls_back_on_slots_ = true;
    return;
  }
  const std::string naming =
      unused_.empty() ? "" : "name the key of the sizes with " + options_.name_of("--size-key") + ", ";
  fail(has_none ? unused_.front().place : sizes_.first.place,
       (has_none ? "no operator has a size under 'output_mem'" : lacking(sizes_, "size")) + unused_keys() +
           "; " + naming + "say what a missing size is with " + options_.name_of("--default-size") +
           ", or count slots with " + options_.name_of("--unit-sizes"));
}

void MissingFigures::settle_times() {
  check_named(options_.time_key, "--time-key", times_);
  if (!origin_.lacks_times || options_.default_time) return;
  const std::string gap = lacking(times_, "time") + unused_keys();
  const std::string option = options_.name_of("--default-time");
  if (!options_.lenient) fail(times_.first.place, gap + "; say what a missing time is with " + option);
  source_.warn(times_.first.place, gap + "; a missing time counts as 1 unless " + option + " says otherwise");
}

/// With a default such as DOT's `node [...]`, or as scratch memory, a misspelt cost leaves no gap.
void MissingFigures::check_spelling() {
  for (const auto& [key, place] : unused_) {
    const std::string word = lower(key);
    const bool is_time = is_slip(word, "time_cost");
    const bool is_misspelt = is_time || is_slip(word, "run_mem") || is_slip(word, "output_mem");
    const bool is_allowed = is_time ? options_.default_time || options_.lenient : allows_gaps();
    const std::string costs = "; the costs are run_mem, output_mem and time_cost";
    if (is_misspelt && !is_allowed) fail(place, cite(key) + " seems misspelt" + costs);
    origin_.was_lenient = origin_.was_lenient || (is_misspelt && options_.lenient);
    const auto mentions = [&](const char* part) { return word.find(part) != kNowhere; };
    // With a gap, the message about that names the key. A user who named keys has seen the others.
    if (is_misspelt || (times_.count == 0 && !options_.size_key && !options_.time_key &&
                        (mentions("mem") || mentions("time") || mentions("cost"))))
      source_.warn(place, cite(key) + " was ignored" + costs);
  }
}

void MissingFigures::warn_of_counting() {
  const bool counts_runs = times_.count == operators_ && !options_.default_time;
  if (falls_back_on_slots_) {
    source_.warn(nullptr, counts_runs
                              ? "the graph has no sizes or times, so memory is counted in slots, one for "
                                "each result, and time in runs"
                              : "the graph has no sizes, so memory is counted in slots, one for each result");
  } else if (counts_runs) {
    source_.warn(
        nullptr,
        "the graph has no times, so time is counted in runs" + unused_keys() +
            (unused_.empty() ? "" : "; name the key of the times with " + options_.name_of("--time-key")));
  }
}

void MissingFigures::settle(GraphTraits& traits) {
  origin_.lacks_sizes = sizes_.count > 0 && traits.memory_unit == MemoryUnit::kBytes;
  origin_.lacks_times = times_.count > 0 && times_.count < operators_;
  if (options_.lenient && (origin_.lacks_sizes || origin_.lacks_times)) origin_.was_lenient = true;
  if (source_.failed() || operators_ == 0) return;
  source_.attempt([&] {
    settle_sizes(traits);
    check_spelling();
    settle_times();
  });
}

}  // namespace remat::text
