#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "remat/figures.hpp"
#include "text/plan/plan_draft.hpp"
#include "text/read/characters.hpp"
#include "text/read/fields.hpp"

namespace remat::text {
namespace {

constexpr std::string_view kSignature = "# remat ops ";
constexpr CopyIndex kNone = -1;

/// Stands for a copy as the operations treat it: a reference to storage, which goes when its last reference
/// is freed.
struct Handle {
  Place freed_at = nullptr;
  /// This many runs are written above its `free`.
  RunIndex runs_before_free = 0;
  /// This is the next copy of the same result.
  CopyIndex next = kNone;
};

class OperationsReader {
 public:
  explicit OperationsReader(PlanDraft& draft)
      : draft_(draft),
        source_(draft.source()),
        graph_(draft.problem().graph),
        latest_(graph_.result_count(), kNone),
        oldest_held_(graph_.result_count(), kNone) {}

  void read() {
    std::string_view text = trim(source_.text());
    if (const std::string_view first = trim(take_line(text)); first.starts_with(kSignature)) {
      const std::string_view version = first.substr(kSignature.size());
      if (version != "1" && version != "2") {
        fail(place_of(first), "only versions 1 and 2 of the operations format are known");
      }
      if (version == "1") draft_.set_version_1();
      draft_.expect_ids();
    }
    for_each_line(source_, [&](Line& line) { read_line(line); });
    // With no `free` at all, the list is a plain order.
    if (!any_free_) return;
    check_kept();
    if (const std::optional<Lifetimes> lives = draft_.valid_replay()) check_late_frees(*lives);
  }

 private:
  void read_line(const Line& line) {
    const auto& fields = line.fields;
    for (std::size_t i = 0; i < fields.size();) {
      const std::string_view verb = fields[i++];
      const bool runs = same_ignoring_case(verb, "run");
      if ((!runs && !same_ignoring_case(verb, "free")) || i == fields.size()) {
        fail(place_of(verb), "expected 'run X' or 'free X', found " + cite(verb));
      }
      const std::string_view subject = fields[i++];
      if (!runs) {
        free(resolve_result(subject), place_of(verb));
        continue;
      }
      const OpIndex op = draft_.resolve(subject, place_of(subject));
      std::optional<Time> start;
      for (; i < fields.size() && fields[i].find('=') != kNowhere; ++i) read_timing(fields[i], start);
      run(op, start, place_of(verb));
    }
  }

  [[nodiscard]] ResultIndex resolve_result(std::string_view word) {
    const auto parts = split_result(word);
    if (!parts || draft_.knows(word)) return graph_.first_result(draft_.resolve(word, place_of(word)));
    const OpIndex op = draft_.resolve(parts->first, place_of(word));
    if (parts->second >= std::ssize(graph_.results(op))) {
      fail(place_of(word), label(op) + " has no result " + std::to_string(parts->second));
    }
    return graph_.first_result(op) + parts->second;
  }

  void read_timing(std::string_view field, std::optional<Time>& start) {
    const std::string key = lower(field.substr(0, field.find('=')));
    if (key != "start" && key != "lane")
      fail(place_of(field), "expected start= or lane=, found " + cite(field));
    const std::string_view value = field.substr(key.size() + 1);
    if (key == "start") start = source_.times().read_exactly(value, key, place_of(value));
    if (key == "lane") draft_.use_lanes(source_.number(value, Quantity::kCount, key) + 1);
  }

  [[nodiscard]] std::string label(OpIndex op) const {
    return printable(graph_.name(op), 200) + " (id " + std::to_string(graph_.id(op)) + ")";
  }

  [[nodiscard]] std::string result_label(ResultIndex result) const {
    const OpIndex op = graph_.producer(result);
    if (graph_.results(op).size() == 1) return label(op);
    return "result " + std::to_string(result - graph_.first_result(op)) + " of " + label(op);
  }

  /// Returns where the latest copy was freed, if it was.
  [[nodiscard]] Place freed_at(ResultIndex result) const {
    return latest_[result] == kNone ? nullptr : handles_[latest_[result]].freed_at;
  }

  void flaw(Place place, const std::string& message) {
    draft_.set_flaw(place, message);
    flawed_ = true;
  }

  void run(OpIndex op, std::optional<Time> start, Place place) {
    draft_.add_run(op, start, place);
    for (const ResultIndex input : graph_.reads(op)) {
      if (flawed_ || freed_at(input) == nullptr) continue;
      const std::int32_t line = source_.locate(freed_at(input)).line;
      flaw(place,
           label(op) + " reads " + result_label(input) + ", which was freed on line " + std::to_string(line));
    }
    run_places_.push_back(place);
    for (const ResultIndex result : graph_.results(op)) {
      const auto copy = static_cast<CopyIndex>(handles_.size());
      handles_.emplace_back();
      if (latest_[result] != kNone) handles_[latest_[result]].next = copy;
      if (oldest_held_[result] == kNone) oldest_held_[result] = copy;
      latest_[result] = copy;
    }
  }

  void free(ResultIndex result, Place place) {
    any_free_ = true;
    if (oldest_held_[result] == kNone) {
      return flaw(place, result_label(result) +
                             (latest_[result] == kNone ? " is freed before it has run" : " is freed twice"));
    }
    Handle& handle = handles_[oldest_held_[result]];
    handle.freed_at = place;
    handle.runs_before_free = static_cast<RunIndex>(run_places_.size());
    oldest_held_[result] = handle.next;
  }

  void check_kept() {
    for (const ResultIndex output : graph_.outputs()) {
      if (flawed_ || freed_at(output) == nullptr) continue;
      flaw(freed_at(output), result_label(output) + " is freed, but it is a kept output");
    }
  }

  /// Names the runs that start after the replay has freed some storage and before the operations do.
  struct Overstay {
    ResultIndex result = 0;
    RunIndex begin = 0;
    RunIndex end = 0;
  };

  [[nodiscard]] std::vector<Overstay> overstays(const Lifetimes& lives) const {
    const Replay& replay = lives.replay;
    std::vector<RunIndex> held_until(handles_.size());
    for (CopyIndex copy = 0; copy < std::ssize(handles_); ++copy) {
      const RunIndex end =
          handles_[copy].freed_at == nullptr ? replay.size() : handles_[copy].runs_before_free;
      // A view that is dropped at once holds nothing, since its operator may ignore what it shows.
      if (lives.storage_of(copy) != copy && end == lives.copies[copy].run + 1) continue;
      RunIndex& until = held_until[lives.storage_of(copy)];
      until = std::max(until, end);
    }
    // Storage that is overwritten stays for as long as either of its results is held.
    for (CopyIndex copy = 0; copy < std::ssize(handles_); ++copy) {
      if (lives.copies[copy].kind != Copy::Kind::kInPlace) continue;
      held_until[copy] = std::max(held_until[copy], std::exchange(held_until[lives.copies[copy].shares], 0));
    }
    std::vector<Overstay> found;
    for (CopyIndex copy = 0; copy < std::ssize(handles_); ++copy) {
      const RunIndex reader = lives.copies[copy].freed_by;
      if (reader == kNeverFreed) continue;
      const Time end = replay.finish[reader];
      const auto first = std::lower_bound(replay.start.begin() + reader + 1, replay.start.end(), end);
      const auto begin = static_cast<RunIndex>(first - replay.start.begin());
      if (begin < held_until[copy]) found.push_back({lives.copies[copy].result, begin, held_until[copy]});
    }
    return found;
  }

  /// The replay frees each result as early as it can. A runtime that follows the list may hold more.
  void check_late_frees(const Lifetimes& lives) {
    const Replay& replay = lives.replay;
    const std::vector<Overstay> all = overstays(lives);
    // The change at each run in the bytes held too long. Sums may wrap, but only after passing any budget.
    std::vector<std::uint64_t> change(replay.size() + 1);
    for (const auto& [result, begin, end] : all) {
      change[begin] += graph_.result_bytes(result);
      change[end] -= graph_.result_bytes(result);
    }
    const Bytes budget = draft_.problem().budget;
    std::uint64_t late = 0;
    Bytes peak = replay.peak;
    for (RunIndex run = 0; run < replay.size(); ++run) {
      late += change[run];
      // What is late when a run starts is still held when it ends, unless the next run starts first.
      const Time end = replay.finish[run];
      const bool ends_first = run + 1 == replay.size() || replay.start[run + 1] >= end;
      const Bytes own = std::max(replay.memory_during[run], ends_first ? replay.memory_after[run] : 0);
      peak = std::max(peak, own + static_cast<Bytes>(std::min<std::uint64_t>(late, kMaxValue)));
      if (peak > budget) return report_overrun(all, run, peak);
    }
    if (peak > replay.peak) {
      source_.warn(nullptr, "some results are freed later than they could be, so the peak as written is " +
                                std::to_string(peak) + ", not " + std::to_string(replay.peak));
    }
  }

  void report_overrun(const std::vector<Overstay>& all, RunIndex run, Bytes memory) {
    const Overstay largest = std::ranges::max(all, {}, [&](const Overstay& held) {
      return held.begin <= run && run < held.end ? graph_.result_bytes(held.result) : -1;
    });
    flaw(run_places_[run], label(draft_.plan().ops[run]) + " " +
                               report::overrun(memory, draft_.problem().budget, graph_.counts_slots()) +
                               ", because " + result_label(largest.result) + " has not been freed");
  }

  PlanDraft& draft_;
  Source& source_;
  const Graph& graph_;
  std::vector<Place> run_places_;
  /// Each copy has one handle.
  std::vector<Handle> handles_;
  /// For each result, these give its latest copy, and its earliest that is not yet freed.
  std::vector<CopyIndex> latest_;
  std::vector<CopyIndex> oldest_held_;
  bool any_free_ = false;
  bool flawed_ = false;
};

}  // namespace

bool starts_operations(PlanDraft& draft) {
  std::string_view text = trim(draft.source().text());
  if (text.starts_with(kSignature)) return true;
  Line line;
  while (!text.empty() && line.fields.empty()) split_line(take_line(text), line, 1);
  if (line.fields.empty()) return false;
  const std::string verb = lower(line.fields[0]);
  return (verb == "run" || verb == "free") && !draft.knows(verb);
}

void read_operations(PlanDraft& draft) {
  OperationsReader(draft).read();
}

}  // namespace remat::text
