#include "search/proof/suffix.hpp"

namespace remat::search {
namespace {

constexpr std::int64_t kStepsPerTrial = 5;

/// Tries runs on a copy of the suffix, and keeps them only if they turn out to be dominant.
class Trial {
 public:
  Trial(const PebbleGame& game, Suffix& suffix, Order& runs, WorkLimit& work)
      : game_(game), small_(game.small), suffix_(suffix), trial_(suffix), runs_(runs), work_(work) {}

  bool prepend(Op op) {
    work_.spend(1);
    const bool first = suffix_.is_first_run(small_, op);
    if (first && keep_if(try_chain(op))) return true;
    return (first || game_.repeat_cost(op) == 0) && keep_if(try_for_free(op));
  }

 private:
  /// Tries a chain of first runs that ends in `op`, each the only reader left of the one before, after which
  /// no more is held. In any plan that chain can be moved here without raising memory in between.
  bool try_chain(Op op) {
    for (; op != kNone && try_run(op); op = next_link(op)) {
      if (trial_.held <= suffix_.held) return true;
    }
    return false;
  }

  /// Returns the largest input that nothing else still needs.
  [[nodiscard]] Op next_link(Op reader) const {
    const auto is_other_link = [&](Op op) {
      return op != reader && std::find(runs_.begin() + kept_, runs_.end(), op) != runs_.end();
    };
    Op link = kNone;
    for (const Op input : small_.inputs[reader]) {
      if (suffix_.live.meets(small_.own[input]) || !trial_.is_first_run(small_, input)) continue;
      if (std::ranges::any_of(small_.readers[input], is_other_link)) continue;
      if (link == kNone || small_.made[input] > small_.made[link]) link = input;
    }
    return link;
  }

  /// Tries runs that make the operator's values from the other live ones, and recompute at no cost. What is
  /// left is a subset of what was live, and a subset is never harder to make.
  bool try_for_free(Op op) {
    for (BitSet open; op != kNone; op = open.highest()) {
      open.erase(op);
      if ((game_.repeat_cost(op) != 0 && !trial_.is_first_run(small_, op)) || !try_run(op)) return false;
      for (const Value value : small_.reads[op]) {
        if (!suffix_.live.contains(value)) open.insert(small_.producer[value]);
      }
    }
    return true;
  }

  bool try_run(Op op) {
    work_.spend(kStepsPerTrial + std::ssize(small_.reads[op]));
    runs_.push_back(op);
    return trial_.prepend(small_, op) <= game_.room;
  }

  bool keep_if(bool is_dominant) {
    if (is_dominant) {
      suffix_ = trial_;
      kept_ = std::ssize(runs_);
    } else {
      trial_ = suffix_;
      runs_.resize(kept_);
    }
    return is_dominant;
  }

  const PebbleGame& game_;
  const SmallInstance& small_;
  Suffix& suffix_;
  Suffix trial_;
  Order& runs_;
  std::ptrdiff_t kept_ = std::ssize(runs_);
  WorkLimit& work_;
};

}  // namespace

void prepend_dominant_runs(const PebbleGame& game, Suffix& suffix, Order& runs, WorkLimit& work) {
  Trial trial(game, suffix, runs, work);
  for (bool changed = true; changed;) {
    changed = false;
    game.small.for_each_producer(BitSet(suffix.live), [&](Op op) {
      changed |= suffix.live.meets(game.small.own[op]) && trial.prepend(op);
    });
  }
}

}  // namespace remat::search
