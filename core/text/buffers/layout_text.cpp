#include <string>

#include "remat/figures.hpp"
#include "remat/read.hpp"
#include "text/buffers/layout_report.hpp"
#include "text/report/escape.hpp"

namespace remat::report {
namespace {

using Kind = Copy::Kind;
using Verb = BufferAction::Verb;

/// A terminal gets this many lines from each end of a long list.
constexpr std::size_t kLinesAtEachEnd = 20;
constexpr std::size_t kLabelWidth = 13;

class LayoutText {
 public:
  LayoutText(Writer& out, const LayoutFacts& facts, const WriteOptions& options)
      : out_(out),
        facts_(facts),
        layout_(facts.layout),
        plan_(facts.plan),
        options_(options),
        memory_(facts.memory()) {}

  void write() {
    if (plan_ == nullptr) {
      add_list(facts_.buffers.size(), [&](std::size_t buffer) { add_buffer(buffer); });
    } else {
      add_list(plan_->found.scratch.size(), [&](std::size_t run) { add_step(static_cast<RunIndex>(run)); });
    }
    add_strategy();
    add_arenas();
    add_capacity();
    if (plan_ != nullptr) add_plan();
    if (facts_.stopped) line("Stopped") << "early: this is the best layout found so far\n";
  }

 private:
  [[nodiscard]] bool is(Strategy strategy) const { return facts_.options.strategy == strategy; }
  Writer& line(const std::string& label) {
    return out_ << label << ':'
                << std::string(label.size() + 2 < kLabelWidth ? kLabelWidth - label.size() - 1 : 1, ' ');
  }

  template <typename AddLine>
  void add_list(std::size_t count, AddLine add_line) {
    const bool shorten = options_.shorten && count > 3 * kLinesAtEachEnd;
    for (std::size_t index = 0; index < count; ++index) {
      if (shorten && index == kLinesAtEachEnd) {
        index = count - kLinesAtEachEnd;
        out_ << "... " << grouped(static_cast<std::int64_t>(index - kLinesAtEachEnd))
             << " more; --out FILE writes them all\n";
      }
      add_line(index);
    }
    if (count > 0) out_ << '\n';
  }

  [[nodiscard]] std::string place(std::size_t index) const {
    const Buffer& buffer = facts_.buffers[index];
    const std::string device = layout_.arenas.size() > 1 ? " on device " + std::to_string(buffer.device) : "";
    if (is(Strategy::kSlots) && !buffer.scratch)
      return "in slot " + std::to_string(layout_.blocks[index]) + device;
    const std::string block =
        is(Strategy::kPool) ? "in storage " + std::to_string(layout_.blocks[index]) + " " : "";
    return block + "at " + std::to_string(layout_.offsets[index]) + device;
  }

  void add_buffer(std::size_t index) {
    const Buffer& buffer = facts_.buffers[index];
    out_ << printable(buffer.id) << ": " << memory_.count(buffer.size) << ' ' << place(index) << ", alive ["
         << buffer.lower << ", " << buffer.upper << ")\n";
  }

  [[nodiscard]] std::string name(RunIndex run) const {
    return printable(plan_->facts.graph.name(plan_->facts.op(run))) +
           repeat_mark(plan_->facts.replay.repeat[run]);
  }

  /// Names the result that first needs the buffer.
  [[nodiscard]] std::string buffer_name(BufferIndex buffer) const {
    const RunIndex run = plan_->found.first_run[buffer];
    const std::string& id = facts_.buffers[buffer].id;
    const std::size_t bracket = std::min(id.find('['), id.size());
    return name(run) + id.substr(bracket, id.find(']') + 1 - bracket);
  }

  [[nodiscard]] std::string how_stored(const CopyStorage& storage) const {
    if (storage.kind == Kind::kExternal) return "external";
    if (storage.kind != Kind::kOwn)
      return (storage.kind == Kind::kView ? "a view, " : "in place, ") + place(storage.buffer);
    const std::string size = memory_.count(facts_.buffers[storage.buffer].size) + ' ';
    return "allocate " + (is(Strategy::kSlots) ? "" : size) + place(storage.buffer);
  }

  void add_action(RunIndex run, const BufferAction& action) {
    const std::int32_t subject = action.subject;
    if (action.verb == Verb::kStore) {
      if (plan_->results(run).size() > 1) out_ << '[' << subject - plan_->found.copy_begin[run] << "] ";
      out_ << how_stored(plan_->found.copies[subject]);
    } else {
      out_ << (action.verb == Verb::kScratch ? "scratch" : buffer_name(subject)) << ' ' << place(subject);
    }
  }

  void add_step(RunIndex run) {
    out_ << run + 1 << ". " << name(run) << ": ";
    const BufferAction* last = nullptr;
    for (const BufferAction& action : plan_->actions(run)) {
      const bool releases = action.verb == Verb::kRelease;
      if (last != nullptr && last->verb == action.verb) {
        out_ << (releases ? ", " : "; ");
      } else {
        if (last != nullptr) out_ << (action.after ? "; then " : "; ");
        if (releases) out_ << "delete ";
      }
      add_action(run, action);
      last = &action;
    }
    out_ << '\n';
  }

  void add_strategy() {
    line("Strategy") << strategy_word(facts_.options.strategy);
    if (is(Strategy::kPool)) out_ << " with range " << layout_.range;
    out_ << ", " << counted(std::ssize(facts_.buffers), "buffer");
    if (!is(Strategy::kOffsets))
      out_ << " in " << counted(facts_.block_count(), is(Strategy::kPool) ? "block" : "slot");
    out_ << '\n';
  }

  void add_arenas() {
    const Bytes waste = layout_.arena() - layout_.lower_bound();
    line("Arena") << memory_.exact(layout_.arena())
                  << (facts_.status() == Status::kOptimal ? ", the least possible\n" : "\n");
    line("Lower bound") << memory_.exact(layout_.lower_bound()) << ", the most alive at once\n";
    line("Waste") << memory_.exact(waste);
    if (waste > 0 && layout_.lower_bound() > 0)
      out_ << ", " << percent(waste, layout_.lower_bound()) << " over the bound";
    out_ << '\n';
    if (layout_.arenas.size() == 1) return;
    for (const Arena& arena : layout_.arenas) {
      line("Device " + std::to_string(arena.device))
          << memory_.exact(arena.size) << "; lower bound " << memory_.exact(arena.lower_bound) << '\n';
    }
  }

  void add_capacity() {
    if (!facts_.options.capacity) return;
    line("Capacity") << memory_.exact(*facts_.options.capacity);
    const Status status = facts_.status();
    if (status == Status::kInfeasible) {
      out_ << ": no layout fits\n";
    } else if (status == Status::kUnknown) {
      out_ << ": this layout does not fit, but another may; try "
           << (is(Strategy::kOffsets) ? "more --effort or another --seed\n" : "--strategy offsets\n");
    } else {
      out_ << ": it fits\n";
    }
  }

  void add_plan() {
    const PlanFacts& plan = plan_->facts;
    if (const BufferIndex resident = plan_->found.resident; resident != kNoBuffer) {
      line("Resident") << memory_.exact(facts_.buffers[resident].size) << ' ' << place(resident) << '\n';
    }
    if (plan.graph.traits().upper_bound) line("Sizes") << kUpperBoundNote << '\n';
    line("Plan") << "time " << duration(plan.replay.time, plan.graph.time_scale()) << ", "
                 << counted(plan.recomputations, "recomputation") << ", peak "
                 << memory_.exact(plan.replay.peak) << " under the " << to_string(plan.problem.rule)
                 << " rule\n";
    if (plan.problem.budget >= kMaxValue) return;
    line("Budget") << memory_.exact(plan.problem.budget);
    if (facts_.over_budget() == 0) {
      out_ << ": the arena fits\n";
      return;
    }
    const bool fragmented = layout_.lower_bound() <= plan.problem.budget;
    out_ << ": the plan fits, but "
         << (fragmented ? "fragmentation puts the arena " : "its buffers put the arena ")
         << memory_.exact(facts_.over_budget()) << " over\n";
    if (const auto tighter = facts_.tighter_budget()) {
      line("Try") << "planning again with --budget " << *tighter << '\n';
    }
  }

  Writer& out_;
  const LayoutFacts& facts_;
  const Layout& layout_;
  const PlanStorage* plan_;
  WriteOptions options_;
  MemoryText memory_;
};

}  // namespace

void write_layout_text(Writer& out, const LayoutFacts& facts, const WriteOptions& options) {
  LayoutText(out, facts, options).write();
}

}  // namespace remat::report
