#include <array>
#include <utility>

#include "search/order/rankings.hpp"
#include "search/order/tidy.hpp"
#include "search/recipe_phase.hpp"
#include "search/tiling/fused_order.hpp"
#include "search/tiling/tile.hpp"

namespace remat::search {
namespace {

/// Those that most often win come first.
constexpr auto kRecipes =
    std::to_array<TileRule>({{0.75, 0.1}, {0, 0.1}, {0.75, 1}, {0.75, 0.5}, {0.75, 0.1, false}});
constexpr std::size_t kQuickRecipes = 2;
/// A recipe may take this much work for each operator, up to a cap of about two seconds. A part of that may
/// go to finding the cones.
constexpr std::int64_t kWorkPerOp = 40'000;
constexpr std::int64_t kMaxTaskWork = 600'000'000;
constexpr std::int64_t kConesPart = 25;
/// Ordering one operator of a tile in one way counts as this much work.
constexpr std::int64_t kStepsPerOrder = 60;

/// Overlapped tiling, as in Halide (Ragan-Kelley et al., 2013): makes the outputs group by group, each group
/// from nothing and as large as fits.
class Tiler {
 public:
  Tiler(const Instance& instance, const Cones& cones, const TileRule& rule, Bytes room, WorkLimit& work)
      : instance_(instance),
        cones_(cones),
        rule_(rule),
        room_(room),
        work_(work),
        tile_(instance, cones, rule, work),
        local_(instance.value_count()),
        inputs_made_(instance.count()),
        gathers_left_(instance.value_count()) {}

  /// Orders all the tiles. The order is empty if the work runs out or it would take over `max_time`.
  Order run(Time max_time) && {
    Time time = 0;
    for (std::size_t count = 0; tile_.restart(count);) {
      Candidate best = order_tile(count = tile_.entries().size());
      // Where one output does not fit, the others may as well have as much.
      room_ = std::max(room_, held_ + best.score.peak);
      enlarge(count, best);
      time += best.score.time;
      if (work_.exhausted() || time > max_time) return {};
      for (const Op op : best.order) order_.push_back(op);
      for (const Tile::Entry& entry : tile_.entries().first(count)) hand_over(output_of(entry));
    }
    return std::move(order_);
  }

 private:
  [[nodiscard]] Op output_of(const Tile::Entry& entry) const { return cones_.members[entry.output].back(); }

  /// Doubles the number of outputs for as long as they fit, and then bisects.
  void enlarge(std::size_t& count, Candidate& best) {
    const auto fits = [&](std::size_t tried) {
      Candidate found = order_tile(tried);
      if (held_ + found.score.peak > room_) return false;
      count = tried;
      best = std::move(found);
      return true;
    };
    std::vector<std::size_t> ends;
    double most_added = 0;
    for (bool grows = true; grows && !work_.exhausted();) {
      const std::size_t size = tile_.entries().size();
      grows = tile_.grow();
      const double added = grows ? tile_.entries()[size].added : 0;
      most_added = std::max(most_added, added);
      if (size == count || (grows && added < rule_.least_jump * most_added)) continue;
      if (grows && size < 2 * count) {
        ends.push_back(size);
      } else if (fits(size)) {
        ends.clear();
      } else {
        break;
      }
    }
    for (std::size_t low = 0, high = ends.size(); low < high;) {
      const std::size_t middle = (low + high) / 2;
      fits(ends[middle]) ? low = middle + 1 : high = middle;
    }
  }

  /// Orders what the tile's first outputs need. Gives the first order that fits, or else the leanest.
  Candidate order_tile(std::size_t count) {
    Instance part;
    for (const Op op : tile_.ops(count)) part.add_copy(instance_, op, local_);
    for (const Tile::Entry& entry : tile_.entries().first(count)) {
      for (const Value value : instance_.results(output_of(entry))) {
        if (gathers_of(value) > 0) part.reads.push(local_[value]);
      }
    }
    part.add({});
    part.link();
    Candidate best;
    const auto fits = [&](Order order) {
      order = tidy(part, std::move(order));
      const Score score = evaluate(part, order);
      work_.spend(kStepsPerOrder * part.count());
      if (best.order.empty() || score < best.score) best = {origins(part, order), score};
      return held_ + score.peak <= room_;
    };
    if (!fits(fused_order(part, Stationary::kIntermediate)) && !fits(depth_first_order(part))) {
      fits(fused_order(part, Stationary::kOutputs));
    }
    return best;
  }

  [[nodiscard]] std::int64_t gathers_of(Value value) const {
    return std::ranges::count_if(instance_.users[value], [&](Op op) { return cones_.gathers[op] != 0; });
  }

  /// Holds an output for the operators that gather it, and runs those that have all their inputs.
  void hand_over(Op output) {
    for (std::vector<Op> made{output}; !made.empty();) {
      const Op op = made.back();
      made.pop_back();
      for (const Value value : instance_.results(op)) {
        gathers_left_[value] = gathers_of(value);
        held_ += gathers_left_[value] > 0 ? instance_.size[value] : 0;
      }
      for (const Op reader : instance_.readers[op]) {
        if (cones_.gathers[reader] == 0 || ++inputs_made_[reader] < instance_.inputs[reader].size()) continue;
        order_.push_back(made.emplace_back(reader));
        for (const Value value : instance_.reads[reader]) {
          held_ -= --gathers_left_[value] == 0 ? instance_.size[value] : 0;
        }
      }
    }
  }

  const Instance& instance_;
  const Cones& cones_;
  TileRule rule_;
  Bytes room_;
  WorkLimit& work_;
  Tile tile_;
  Order order_;
  std::vector<Value> local_;
  std::vector<std::size_t> inputs_made_;
  std::vector<std::int64_t> gathers_left_;
  /// This is what earlier tiles have left for the operators that gather.
  Bytes held_ = 0;
};

class TilingPhase final : public RecipePhase {
 public:
  TilingPhase(const Request& request, Effort effort)
      : RecipePhase(request, effort, {kQuickRecipes, kRecipes.size()}) {}

 private:
  [[nodiscard]] bool goes_on(const Findings& findings, std::int64_t tried) const override {
    // Without recomputation every recipe makes the same tiles, so one round is enough.
    if (!request_.problem.recompute) return effort_ == Effort::kQuick && findings.slack() > 0;
    return affords(findings, tried, kWorkPerOp / 10 * request_.instance.count(), kMaxTaskWork);
  }

  [[nodiscard]] Outcome follow(const Task& task, Stop stop) const override {
    const Instance& instance = request_.instance;
    WorkLimit work(std::min(kWorkPerOp * instance.count(), kMaxTaskWork), stop);
    const std::optional<Cones> cones = find_cones(instance, work.part(work.left() / kConesPart));
    if (!cones) return {};
    const Bytes room = request_.goal == Goal::kLeastTime ? request_.room() : task.least_room;
    return {Tiler(instance, *cones, kRecipes.at(task.recipe), room, work).run(task.best_time)};
  }
};

}  // namespace

std::unique_ptr<Phase> make_tiling_phase(const Request& request, Effort effort) {
  return std::make_unique<TilingPhase>(request, effort);
}

}  // namespace remat::search
