#include "allocate/validator.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace remat::testing {
namespace {

bool intersect(std::int64_t a_begin, std::int64_t a_end, std::int64_t b_begin, std::int64_t b_end) {
  return std::max(a_begin, b_begin) < std::min(a_end, b_end);
}

bool clash(const Buffer& a, Bytes a_offset, const Buffer& b, Bytes b_offset) {
  return a.device == b.device && intersect(a.lower, a.upper, b.lower, b.upper) &&
         intersect(a_offset, a_offset + a.size, b_offset, b_offset + b.size);
}

std::string arena_fault(std::span<const Buffer> buffers, const Layout& layout, const Arena& arena) {
  Bytes end = 0;
  Bytes peak = 0;
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i].device != arena.device) continue;
    end = std::max(end, layout.offsets[i] + buffers[i].size);
    Bytes alive = 0;
    for (const Buffer& other : buffers) {
      const bool counts = other.lower <= buffers[i].lower && buffers[i].lower < other.upper;
      if (counts && other.device == arena.device) alive += other.size;
    }
    peak = std::max(peak, alive);
  }
  if (arena.size != end) return "the arena is not the highest end";
  if (arena.lower_bound != peak) return "the lower bound is not the most bytes alive at once";
  return arena.proved_bound < peak || arena.proved_bound > end ? "the proved bound is out of range" : "";
}

struct Region {
  std::int32_t device = 0;
  Bytes begin = 0;
  Bytes end = 0;

  [[nodiscard]] bool meets(const Region& other) const {
    return device == other.device && intersect(begin, end, other.begin, other.end);
  }
};

class Machine {
 public:
  Machine(const Problem& problem, const Plan& plan, const PlanBuffers& found, const Layout& layout)
      : problem_(problem), plan_(plan), found_(found), layout_(layout) {
    for (const Arena& arena : layout.arenas) memory_[arena.device].assign(arena.size, kJunk);
  }

  std::string execute() {
    Time clock = 0;
    for (int run = 0; run < std::ssize(plan_.ops); ++run) {
      const Time start = plan_.starts.empty() ? clock : plan_.starts[run];
      finish_until(start);
      begin(run);
      clock = start + problem_.graph.time_cost(plan_.ops[run]);
      running_.emplace(clock, run);
    }
    finish_until(kMaxValue);
    return fault_;
  }

 private:
  static constexpr int kJunk = -1;

  struct Run {
    /// Where its result's data is, and which run wrote that. A view has its input's.
    Region data;
    int writer = 0;
    bool outside = false;
    Region scratch;
    std::vector<int> reads;
  };

  void expect(bool holds, int run, const std::string& complaint) {
    if (!holds && fault_.empty()) fault_ = "run " + std::to_string(run) + " " + complaint;
  }

  Region region(int run, BufferIndex buffer, Bytes size) {
    if (buffer == kNoBuffer) return {};
    const Region region{problem_.graph.marks(plan_.ops[run]).device, layout_.offsets[buffer],
                        layout_.offsets[buffer] + size};
    const bool inside = region.end <= std::ssize(memory_[region.device]);
    expect(inside, run, "reaches outside its device's arena");
    return inside ? region : Region{};
  }

  void write(const Region& region, int value) {
    for (Bytes at = region.begin; at < region.end; ++at) memory_[region.device][at] = value;
  }

  bool holds(const Region& region, int value) {
    for (Bytes at = region.begin; at < region.end; ++at) {
      if (memory_[region.device][at] != value) return false;
    }
    return true;
  }

  Run describe(int run) {
    const Operator op = problem_.graph.describe(plan_.ops[run]);
    const CopyStorage& storage = found_.copies[found_.copy_begin[run]];
    const Bytes size = storage.kind == Copy::Kind::kView ? 0 : op.output_mem;
    Run described{region(run, storage.buffer, size), run, op.marks.external,
                  region(run, found_.scratch[run], op.run_mem)};
    if (op.marks.identity) {
      const int viewed = latest_.at(op.marks.identity->op);
      if (problem_.graph.marks(plan_.ops[viewed]).device == op.marks.device) {
        expect(storage.buffer == found_.copies[found_.copy_begin[viewed]].buffer, run,
               "is a view in another buffer");
        described = {runs_[viewed].data, runs_[viewed].writer, runs_[viewed].outside, described.scratch};
      }
    }
    expect(described.outside == (storage.buffer == kNoBuffer), run, "is on the wrong side of the arena");
    expect(described.scratch.end - described.scratch.begin == op.run_mem, run, "lacks its scratch memory");
    for (const ResultRef input : op.inputs) {
      if (std::ranges::count(op.marks.ignores, input) == 0) described.reads.push_back(latest_.at(input.op));
    }
    return described;
  }

  void check_inputs(int run) {
    for (const int input : runs_[run].reads) {
      expect(holds(runs_[input].data, runs_[input].writer), run, "finds an input overwritten");
    }
  }

  void check_apart(int writer, int other) {
    std::vector<Region> touched{runs_[other].scratch};
    if (runs_[other].writer == other) touched.push_back(runs_[other].data);
    for (const int input : runs_[other].reads) touched.push_back(runs_[input].data);
    for (const Region& region : touched) {
      const bool writes_result = runs_[writer].writer == writer && runs_[writer].data.meets(region);
      expect(!writes_result && !runs_[writer].scratch.meets(region), writer, "shares storage across lanes");
    }
  }

  /// Under the additive rule a result is written while its inputs are still being read.
  void check_own_result(int run) {
    const Run& self = runs_[run];
    if (problem_.rule != MemoryRule::kAdditive || self.writer != run) return;
    expect(!self.data.meets(self.scratch), run, "writes over its scratch memory");
    const auto& inplace = problem_.graph.marks(plan_.ops[run]).inplace;
    for (const int input : self.reads) {
      const Region& data = runs_[input].data;
      const bool taken = inplace && latest_.at(inplace->op) == input && data.begin == self.data.begin &&
                         data.end == self.data.end;
      expect(taken || !self.data.meets(data), run, "writes over an input");
    }
  }

  void begin(int run) {
    runs_.push_back(describe(run));
    write(runs_[run].scratch, kJunk);
    check_inputs(run);
    check_own_result(run);
    for (const auto& [end, other] : running_) {
      check_apart(run, other);
      check_apart(other, run);
    }
    latest_[problem_.graph.id(plan_.ops[run])] = run;
  }

  void finish_until(Time moment) {
    for (; !running_.empty() && running_.begin()->first <= moment; running_.erase(running_.begin())) {
      const int run = running_.begin()->second;
      check_inputs(run);
      if (runs_[run].writer == run) write(runs_[run].data, run);
    }
  }

  const Problem& problem_;
  const Plan& plan_;
  const PlanBuffers& found_;
  const Layout& layout_;
  std::map<std::int32_t, std::vector<int>> memory_;
  std::map<OpId, int> latest_;
  std::vector<Run> runs_;
  std::set<std::pair<Time, int>> running_;
  std::string fault_;
};

}  // namespace

std::string overlap_fault(std::span<const Buffer> buffers, std::span<const Bytes> offsets) {
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (clash(buffers[i], offsets[i], buffers[j], offsets[j]))
        return buffers[i].id + " overlaps " + buffers[j].id;
    }
  }
  return "";
}

std::string layout_fault(std::span<const Buffer> buffers, const Layout& layout, Bytes alignment) {
  if (layout.offsets.size() != buffers.size()) return "not one offset for each buffer";
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    const Bytes offset = layout.offsets[i];
    if (offset < 0 || offset % alignment != 0 || offset % buffers[i].alignment != 0) {
      return buffers[i].id + " is misaligned";
    }
    if (std::ranges::count(layout.arenas, buffers[i].device, &Arena::device) != 1) {
      return buffers[i].id + " has no arena";
    }
  }
  if (std::string fault = overlap_fault(buffers, layout.offsets); !fault.empty()) return fault;
  for (const Arena& arena : layout.arenas) {
    if (std::string fault = arena_fault(buffers, layout, arena); !fault.empty()) return fault;
  }
  return "";
}

std::string execution_fault(const Problem& problem, const Plan& plan, const PlanBuffers& found,
                            const Layout& layout) {
  return Machine(problem, plan, found, layout).execute();
}

Bytes least_arena(std::span<const Buffer> buffers) {
  // Any layout can be dropped into one where, in order of offset, each buffer rests on the earlier ones.
  std::vector<Bytes> ends(buffers.size(), -1);
  Bytes least = kMaxValue;
  const auto extend = [&](const auto& self, std::size_t placed, Bytes last_offset, Bytes height) -> void {
    if (height >= least) return;
    if (placed == buffers.size()) least = height;
    for (std::size_t i = 0; i < buffers.size(); ++i) {
      if (ends[i] >= 0) continue;
      Bytes offset = 0;
      for (std::size_t j = 0; j < buffers.size(); ++j) {
        if (buffers[i].lower < buffers[j].upper && buffers[j].lower < buffers[i].upper && ends[j] > offset) {
          offset = ends[j];
        }
      }
      while (offset % buffers[i].alignment != 0) ++offset;
      if (offset < last_offset) continue;
      ends[i] = offset + buffers[i].size;
      self(self, placed + 1, offset, std::max(height, ends[i]));
      ends[i] = -1;
    }
  };
  extend(extend, 0, 0, 0);
  return least;
}

}  // namespace remat::testing
