#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>

#include "remat/allocate.hpp"
#include "remat/events.hpp"

namespace remat {
namespace {

using Kind = Copy::Kind;

/// Numbers the replay's starts and finishes on one scale, on which a lifetime is a half-open interval.
struct Moments {
  std::vector<std::int64_t> start;
  /// From this moment on, the run no longer holds its scratch memory or reads its inputs.
  std::vector<std::int64_t> finish;
  /// From this moment on, the run's results need an address.
  std::vector<std::int64_t> result;
  std::int64_t count = 0;
};

/// Each start is a moment. Under the overlap rule each finish is one too, when the results appear.
Moments number_moments(const Replay& replayed, MemoryRule rule) {
  Moments moments{.finish = std::vector<std::int64_t>(replayed.size())};
  std::int64_t& now = moments.count;
  const auto finish = [&](RunIndex run) {
    // A run that is in progress must not write where this one was working.
    while (moments.result.size() < moments.start.size()) {
      moments.result.push_back(std::ssize(moments.result) == run ? now : now - 1);
    }
    moments.finish[run] = now;
    if (rule == MemoryRule::kOverlap) ++now;
  };
  for_each_event(replayed, [&](RunIndex) { moments.start.push_back(now++); }, finish);
  if (rule == MemoryRule::kAdditive) moments.result = moments.start;
  return moments;
}

/// Returns a graph whose replay says which results share storage. None is shared between devices.
Graph sharing_graph(const Graph& graph) {
  const auto has_device = [&](OpIndex op) { return graph.marks(op).device != 0; };
  if (graph.is_plain() || std::ranges::none_of(std::views::iota(0, graph.size()), has_device)) return graph;
  GraphBuilder builder;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    Operator described = graph.describe(op);
    BufferMarks& marks = described.marks;
    for (std::optional<ResultRef>* input : {&marks.identity, &marks.inplace}) {
      if (*input && graph.marks(*graph.find_id((*input)->op)).device != marks.device) input->reset();
    }
    builder.add(described);
  }
  return builder.build(graph.traits());
}

class BufferFinder {
 public:
  BufferFinder(const Problem& problem, const Plan& plan, Strategy strategy)
      : graph_(problem.graph), ops_(plan.ops), strategy_(strategy) {
    Problem sharing = problem;
    sharing.graph = sharing_graph(graph_);
    lives_ = lifetimes(sharing, plan);
    if (std::cmp_less(lives_.replay.size(), ops_.size())) {
      throw std::invalid_argument(replay(problem, plan).violation.value_or(Violation{}).message);
    }
    const MemoryRule rule = strategy == Strategy::kSlots ? MemoryRule::kAdditive : problem.rule;
    moments_ = number_moments(lives_.replay, rule);
    found_.rule = rule;
    lingers_ = rule == MemoryRule::kOverlap ? 1 : 0;
  }

  PlanBuffers run() && {
    for (RunIndex run = 0; run < lives_.replay.size(); ++run) store(run);
    if (graph_.resident() > 0 && !ops_.empty()) {
      // Like scratch memory, it takes no slot.
      found_.resident = add(0, {.id = "resident",
                                .size = graph_.resident(),
                                .scratch = strategy_ == Strategy::kSlots,
                                .name = "resident"});
      keep(found_.resident);
    }
    found_.copy_begin = std::move(lives_.copy_begin);
    return std::move(found_);
  }

 private:
  BufferIndex add(RunIndex run, Buffer buffer) {
    found_.buffers.push_back(std::move(buffer));
    found_.first_run.push_back(run);
    found_.last_run.push_back(run);
    found_.kept.push_back(0);
    return static_cast<BufferIndex>(found_.buffers.size()) - 1;
  }

  /// Names the buffer for the run, or for the result of it that `buffer.id` says.
  BufferIndex add_for(RunIndex run, Buffer buffer) {
    const OpIndex op = ops_[run];
    buffer.name = std::string(graph_.name(op)) + buffer.id + (buffer.scratch ? ".scratch" : "");
    buffer.id.insert(0, std::to_string(graph_.id(op)));
    if (const std::int32_t repeat = lives_.replay.repeat[run]; repeat > 0) {
      buffer.id += '#' + std::to_string(repeat + 1);
    }
    if (buffer.scratch) buffer.id += ".scratch";
    buffer.device = graph_.marks(op).device;
    return add(run, std::move(buffer));
  }

  void keep(BufferIndex buffer) {
    found_.buffers[buffer].upper = moments_.count;
    found_.last_run[buffer] = lives_.replay.finish_order.back();
    found_.kept[buffer] = 1;
  }

  CopyStorage view(const Copy& copy) {
    const BufferIndex buffer = found_.copies[copy.shares].buffer;
    if (buffer == kNoBuffer) return {Kind::kExternal};
    return {Kind::kView, buffer};
  }

  BufferIndex add_result(const Copy& copy) {
    const auto results = graph_.results(ops_[copy.run]);
    return add_for(copy.run,
                   {.id = results.size() > 1 ? '[' + std::to_string(copy.result - results[0]) + ']' : "",
                    .lower = moments_.result[copy.run],
                    .size = graph_.result_size(copy.result)});
  }

  CopyStorage store(const Copy& copy) {
    if (copy.kind == Copy::Kind::kExternal) return {Kind::kExternal};
    if (copy.kind == Copy::Kind::kView) return view(copy);
    const bool in_place = copy.kind == Copy::Kind::kInPlace;
    const BufferIndex buffer = in_place ? found_.copies[copy.shares].buffer : add_result(copy);
    if (copy.freed_by == kNeverFreed) {
      keep(buffer);
    } else {
      found_.buffers[buffer].upper =
          std::max(moments_.finish[copy.freed_by], moments_.finish[copy.run] + lingers_);
      found_.last_run[buffer] = copy.freed_by;
    }
    return {in_place ? Kind::kInPlace : Kind::kOwn, buffer};
  }

  void store(RunIndex run) {
    for (const CopyIndex copy : lives_.made_by(run)) found_.copies.push_back(store(lives_.copies[copy]));
    found_.scratch.push_back(kNoBuffer);
    if (const Bytes size = graph_.run_mem(ops_[run]); size > 0) {
      found_.scratch[run] = add_for(
          run, {.lower = moments_.start[run], .upper = moments_.finish[run], .size = size, .scratch = true});
    }
  }

  const Graph& graph_;
  const std::vector<OpIndex>& ops_;
  Lifetimes lives_;
  Strategy strategy_;
  Moments moments_;
  /// Even an unread result needs its bytes for this many moments after its run's finish.
  std::int64_t lingers_ = 0;
  PlanBuffers found_;
};

}  // namespace

PlanBuffers plan_buffers(const Problem& problem, const Plan& plan, Strategy strategy) {
  return BufferFinder(problem, plan, strategy).run();
}

}  // namespace remat
