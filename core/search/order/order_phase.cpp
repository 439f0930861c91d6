#include <array>

#include "graph/random.hpp"
#include "search/order/rankings.hpp"
#include "search/order/tidy.hpp"
#include "search/order/untangle.hpp"
#include "search/recipe_phase.hpp"

namespace remat::search {
namespace {

struct Recipe {
  /// Makes the order to start from. Without one, the recipe untangles the best order so far.
  Order (*base)(const Instance&) = nullptr;
  /// This goes to list_by_pieces. A negative share leaves the graph whole.
  double ignored_share = -1;
  bool pulls_inputs = true;
};

/// Those that are most often best come first. Each effort ends by untangling, once for a low mean and once
/// for a low peak.
constexpr std::array<Recipe, 12> kRecipes{{{depth_first_order, 0.15, true},
                                           {level_order, 0.15, false},
                                           {file_order},
                                           {cuthill_mckee_order},
                                           {depth_first_order, 0.5, true},
                                           {spine_order},
                                           {},
                                           {},
                                           {depth_first_order, 0, true},
                                           {level_order},
                                           {},
                                           {}}};
constexpr std::size_t kQuickRecipes = 8;
/// Untangling levels off after about this many steps for each operator; the cap is a tenth of a second.
constexpr std::int64_t kUntangleWorkPerOp = 10'000;
constexpr std::int64_t kMaxUntangleWork = 30'000'000;

Order make_order(const Instance& instance, const Recipe& recipe) {
  Order order = recipe.base(instance);
  if (recipe.ignored_share >= 0) {
    const std::vector<Op> list = list_by_pieces(instance, order, recipe.ignored_share);
    order = recipe.pulls_inputs ? pull_inputs(instance, list) : await_inputs(instance, list);
  }
  return tidy(instance, std::move(order));
}

class OrderPhase final : public RecipePhase {
 public:
  OrderPhase(const Request& request, Effort effort)
      : RecipePhase(request, effort, {kQuickRecipes, kRecipes.size()}) {}

 private:
  /// Another order serves the phases that recompute, or lowers the peak of a plan that needs none of them.
  [[nodiscard]] bool goes_on(const Findings& findings, std::int64_t /*tried*/) const override {
    if (findings.plain().score.peak <= request_.room()) return true;
    return findings.useful_work(effort_, kMaxUntangleWork) >
           (effort_ == Effort::kQuick ? 0 : kMaxUntangleWork / 4);
  }

  [[nodiscard]] Outcome follow(const Task& task, Stop /*stop*/) const override {
    const Instance& instance = request_.instance;
    if (const Recipe& recipe = kRecipes.at(task.recipe); recipe.base != nullptr) {
      return {make_order(instance, recipe)};
    }
    const std::int64_t work = std::min(kUntangleWorkPerOp * instance.count(), kMaxUntangleWork);
    return {untangle(instance, task.plain,
                     {.power = task.recipe % 2 == 0 ? 4 : 32,
                      .work = scale_work(effort_, work),
                      .seed = mix(request_.options.seed, task.recipe)})};
  }
};

}  // namespace

std::unique_ptr<Phase> make_order_phase(const Request& request, Effort effort) {
  return std::make_unique<OrderPhase>(request, effort);
}

}  // namespace remat::search
