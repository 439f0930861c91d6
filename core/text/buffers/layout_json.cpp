#include <array>

#include "remat/read.hpp"
#include "text/buffers/layout_report.hpp"

namespace remat::report {
namespace {

using enum JsonWriter::Layout;

class LayoutJson {
 public:
  LayoutJson(Writer& out, const LayoutFacts& facts)
      : json_(out), facts_(facts), layout_(facts.layout), strategy_(facts.options.strategy) {}

  void write() {
    json_.object(kLines)
        .member("format", "remat-layout")
        .member("version", facts_.plan == nullptr ? 1 : plan_version(facts_.plan->facts.graph));
    if (facts_.plan != nullptr) write_memory_meaning(json_, facts_.plan->facts.graph);
    add_summary();
    json_.key("arenas").array(kLines);
    for (const Arena& arena : layout_.arenas) add_arena(arena);
    json_.end();
    if (facts_.plan != nullptr) add_plan(*facts_.plan);
    json_.key("buffers").array(kLines);
    for (std::size_t buffer = 0; buffer < facts_.buffers.size(); ++buffer) add_buffer(buffer);
    json_.end().end();
  }

 private:
  void add_summary() {
    json_.member("strategy", strategy_word(strategy_))
        .member("status", status_word(facts_.status()))
        .member("arena", layout_.arena())
        .member("lower_bound", layout_.lower_bound())
        .member("waste", layout_.arena() - layout_.lower_bound())
        .member("alignment", facts_.options.alignment)
        .member("capacity", facts_.options.capacity);
    if (strategy_ == Strategy::kPool) json_.member("range", layout_.range);
    if (strategy_ != Strategy::kOffsets) json_.member(blocks_key(), facts_.block_count());
    if (facts_.stopped) json_.member("stopped", true);
  }

  [[nodiscard]] std::string_view blocks_key() const {
    return strategy_ == Strategy::kPool ? "blocks" : "slots";
  }

  void add_arena(const Arena& arena) {
    json_.object()
        .member("device", arena.device)
        .member("arena", arena.size)
        .member("lower_bound", arena.lower_bound)
        .member("proved_bound", arena.proved_bound);
    if (strategy_ != Strategy::kOffsets) json_.member(blocks_key(), arena.blocks);
    json_.end();
  }

  void add_place(std::size_t buffer) {
    json_.member("offset", layout_.offsets[buffer]);
    if (strategy_ == Strategy::kPool) json_.member("storage", layout_.blocks[buffer]);
    if (strategy_ == Strategy::kSlots && !facts_.buffers[buffer].scratch)
      json_.member("slot", layout_.blocks[buffer]);
  }

  void add_buffer(std::size_t index) {
    const Buffer& buffer = facts_.buffers[index];
    json_.object()
        .member("id", buffer.id)
        .member("lower", buffer.lower)
        .member("upper", buffer.upper)
        .member("size", buffer.size);
    add_place(index);
    if (buffer.alignment != 1) json_.member("alignment", buffer.alignment);
    json_.member("device", buffer.device).end();
  }

  void add_plan(const PlanStorage& plan) {
    const Problem& problem = plan.facts.problem;
    json_.member("rule", to_string(problem.rule))
        .member("lanes", problem.lanes)
        .member("time", json_time(plan.facts.replay.time, problem.graph))
        .member("peak", plan.facts.replay.peak)
        .member("recomputations", plan.facts.recomputations)
        .member_or_null("budget", problem.budget < kMaxValue, problem.budget)
        .member("over_budget", facts_.over_budget())
        .member("tighter_budget", facts_.tighter_budget());
    json_.key("steps").array(kLines);
    for (RunIndex run = 0; run < plan.facts.size(); ++run) {
      json_.object();
      add_step(plan, run);
      if (strategy_ == Strategy::kSlots) add_slot_changes(plan, run);
      json_.end();
    }
    json_.end();
  }

  void add_result(const CopyStorage& storage) {
    constexpr std::array<std::string_view, 4> kKinds{"own", "inplace", "identity", "external"};
    json_.member("kind", kKinds.at(static_cast<std::size_t>(storage.kind)));
    if (storage.buffer == kNoBuffer) return;
    json_.member("buffer", facts_.buffers[storage.buffer].id);
    add_place(storage.buffer);
  }

  void add_step(const PlanStorage& plan, RunIndex run) {
    const PlanFacts& facts = plan.facts;
    json_.member("op", facts.graph.id(facts.op(run)))
        .member("start", json_time(facts.replay.start[run], facts.graph))
        .member("lane", facts.replay.lane[run]);
    const std::span<const CopyStorage> results = plan.results(run);
    add_result(results.front());
    if (results.size() > 1) {
      json_.key("results").array();
      for (const CopyStorage& result : results) {
        json_.object();
        add_result(result);
        json_.end();
      }
      json_.end();
    }
    const BufferIndex scratch = plan.found.scratch[run];
    if (scratch != kNoBuffer) json_.member("scratch", facts_.buffers[scratch].id);
  }

  void add_slot_changes(const PlanStorage& plan, RunIndex run) {
    std::vector<BufferIndex> allocated;
    for (const auto& [kind, buffer] : plan.results(run)) {
      if (kind == Copy::Kind::kOwn) allocated.push_back(buffer);
    }
    std::vector<BufferIndex> released;
    for (const BufferAction& action : plan.actions(run)) {
      if (action.verb == BufferAction::Verb::kRelease) released.push_back(action.subject);
    }
    add_slots("allocate", allocated);
    add_slots("delete", released);
  }

  void add_slots(std::string_view key, std::span<const BufferIndex> buffers) {
    json_.key(key).array();
    for (const BufferIndex buffer : buffers) {
      json_.object().member("buffer", facts_.buffers[buffer].id).member("slot", layout_.blocks[buffer]).end();
    }
    json_.end();
  }

  JsonWriter json_;
  const LayoutFacts& facts_;
  const Layout& layout_;
  Strategy strategy_;
};

}  // namespace

void write_layout_json(Writer& out, const LayoutFacts& facts) {
  LayoutJson(out, facts).write();
}

}  // namespace remat::report
