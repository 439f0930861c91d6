#include "partition/refiner.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "graph/portable_math.hpp"
#include "partition/stage_costs.hpp"

namespace remat::stages {
namespace {

constexpr std::size_t kLargestGroup = 96;
constexpr std::int64_t kFewReads = 8;
constexpr int kBatches = 32;
constexpr double kCooling = 50;

/// Holds a set of operators from which one can be drawn or removed in constant time.
struct OpList {
  explicit OpList(Op count) : listed(count) {}
  void add(Op op) {
    if (std::exchange(listed[op], 1) == 0) ops.push_back(op);
  }
  void remove_at(std::size_t index) {
    listed[ops[index]] = 0;
    ops[index] = ops.back();
    ops.pop_back();
  }

  std::vector<Op> ops;
  std::vector<std::uint8_t> listed;
};

class Refiner {
 public:
  Refiner(const Model& model, const Split& start, std::int32_t stages, Random& random)
      : model_(model),
        stages_(stages),
        random_(random),
        costs_(model, start.stage_of, stages),
        best_(start),
        // The bottleneck alone is flat under most moves, so every stage near it counts. How near is left to
        // chance, since no one choice suits all graphs.
        margin_(geometric_blend(0.003, 0.5, random.unit())),
        movable_(model.count()),
        changed_(model.count()) {
    for (Op op = 0; op < model.count(); ++op) {
      if (at_a_border(op)) movable_.add(op);
    }
  }

  Split run(std::int64_t work, Stop stop) && {
    const double mean_time = static_cast<double>(model_.total_time + 1) / model_.count();
    const double heat = std::min(margin_ * static_cast<double>(best_.bottleneck + 1), 8 * mean_time) *
                        geometric_blend(0.03, 1, random_.unit());
    steps_ = 0;
    for (int batch = 1; batch <= kBatches && !stop.requested(); ++batch) {
      const double temperature =
          geometric_blend(heat, heat / kCooling, static_cast<double>(batch) / kBatches);
      set_limits();
      while (steps_ < work * batch / kBatches && !movable_.ops.empty()) try_move(temperature);
    }
    return std::move(best_);
  }

 private:
  void set_limits() {
    costs_.set_limits(static_cast<Cost>((1 - margin_) * static_cast<double>(best_.bottleneck)),
                      best_.bottleneck);
    steps_ += stages_;
  }

  bool at_a_border(Op op) {
    const auto elsewhere = [&](Op other) { return costs_.stage(other) != costs_.stage(op); };
    steps_ += std::ssize(model_.inputs[op]) + std::ssize(model_.readers[op]);
    return model_.inputs[op].empty() || model_.readers[op].empty() ||
           std::ranges::any_of(model_.inputs[op], elsewhere) ||
           std::ranges::any_of(model_.readers[op], elsewhere);
  }

  /// Returns a neighbour's stage, or one next to the operator's own, or now and then any.
  std::int32_t choose_stage(Op op) {
    const bool later = random_.chance(0.5);
    const auto neighbours = later ? model_.readers[op] : model_.inputs[op];
    if (!neighbours.empty()) {
      const std::int32_t stage =
          costs_.stage(neighbours[random_.below(static_cast<std::int32_t>(neighbours.size()))]);
      if (stage != costs_.stage(op)) return stage;
    }
    return random_.chance(0.2) ? random_.below(stages_) : costs_.stage(op) + (later ? 1 : -1);
  }

  /// Moves the operator, all that its edges force along, and its stage's neighbours tied to those by a
  /// transfer of at least `least_transfer`. Returns false if that is too many; the caller must then undo
  /// `moved_`.
  bool move_group(Op first, std::int32_t stage, Cost least_transfer) {
    const std::int32_t home = costs_.stage(first);
    const auto take = [&](Op op) {
      if (moved_.size() > group_limit_) return;
      moved_.emplace_back(op, costs_.stage(op));
      costs_.move(op, stage);
      // A few reads are part of the fixed price of a move; on a dense graph they are most of the work.
      steps_ += std::max<std::int64_t>(0, std::ssize(model_.reads[op]) - kFewReads);
    };
    moved_.clear();
    take(first);
    for (std::size_t next = 0; next < moved_.size(); ++next) {
      const Op op = moved_[next].first;
      for (const Op input : model_.inputs[op]) {
        const std::int32_t at = costs_.stage(input);
        if (at > stage || (at == home && model_.output_transfer[input] >= least_transfer)) take(input);
      }
      for (const Op reader : model_.readers[op]) {
        const std::int32_t at = costs_.stage(reader);
        if (at < stage || (at == home && model_.output_transfer[op] >= least_transfer)) take(reader);
      }
      steps_ += 4 + std::ssize(model_.inputs[op]) + std::ssize(model_.readers[op]);
      if (moved_.size() > group_limit_) return false;
    }
    return true;
  }

  void try_move(double temperature) {
    ++steps_;
    const std::int32_t index = random_.below(static_cast<std::int32_t>(movable_.ops.size()));
    const Op op = movable_.ops[index];
    if (!at_a_border(op)) return movable_.remove_at(index);
    const std::int32_t stage = choose_stage(op);
    if (stage < 0 || stage >= stages_ || stage == costs_.stage(op)) return;
    const Cost least_transfer = random_.chance(0.5)
                                    ? std::numeric_limits<Cost>::max()
                                    : model_.output_transfer[random_.below(model_.count())] + 1;
    group_limit_ = kLargestGroup >> random_.below(5);

    // Square roots are exact in IEEE arithmetic, so they are the same on every platform.
    const double allowed =
        std::sqrt(std::max(0.0, costs_.penalty())) - temperature * portable_log(1 - random_.unit());
    if (move_group(op, stage, least_transfer) && costs_.penalty() <= allowed * allowed) return keep_move();
    for (const auto& [moved, from] : moved_) costs_.move(moved, from);
    steps_ += 2 * std::ssize(moved_);
  }

  void keep_move() {
    for (const auto& [op, from] : moved_) {
      changed_.add(op);
      movable_.add(op);
      for (const Op input : model_.inputs[op]) movable_.add(input);
      for (const Op reader : model_.readers[op]) movable_.add(reader);
    }
    if (costs_.stages_at_limit() > 0) return;
    for (; !changed_.ops.empty(); changed_.remove_at(0))
      best_.stage_of[changed_.ops[0]] = costs_.stage(changed_.ops[0]);
    best_.bottleneck = costs_.bottleneck();
    set_limits();
  }

  const Model& model_;
  std::int32_t stages_;
  Random& random_;
  StageCosts costs_;
  Split best_;
  /// Stages within this share of the bottleneck are penalised.
  double margin_;
  /// This includes every operator at a border, and some that no longer are.
  OpList movable_;
  /// These operators may have another stage than in the best split.
  OpList changed_;
  /// These are the operators of the move being tried, with their former stages.
  std::vector<std::pair<Op, std::int32_t>> moved_;
  std::size_t group_limit_ = 0;
  std::int64_t steps_ = 0;
};

}  // namespace

Split refine(const Model& model, const Split& start, std::int32_t stages, std::int64_t work, Random& random,
             Stop stop) {
  if (stages == 1 || model.count() < 2) return start;
  return Refiner(model, start, stages, random).run(work, stop);
}

}  // namespace remat::stages
