#pragma once

#include "search/phase.hpp"

namespace remat::search {

/// This phase makes one order from each of a list of recipes, the likeliest first. Quick effort takes the
/// first few, normal effort the rest, and thorough effort all of them again, with more work for each.
class RecipePhase : public Phase {
 public:
  struct Recipes {
    std::size_t quick = 0;
    std::size_t all = 0;
  };

  RecipePhase(const Request& request, Effort effort, Recipes recipes)
      : request_(request),
        effort_(effort),
        next_(effort == Effort::kNormal ? recipes.quick : 0),
        end_(effort == Effort::kQuick ? recipes.quick : recipes.all) {}

  std::vector<Message> next_round(const Findings& findings) final;
  [[nodiscard]] Message run(const Message& task, Stop stop) const final;
  void absorb(const std::vector<Message>& results, Findings& findings) final;
  [[nodiscard]] double progress() const final {
    return static_cast<double>(next_) / static_cast<double>(end_);
  }

 protected:
  /// Holds what a task knows of the findings.
  struct Task {
    std::size_t recipe = 0;
    Order plain;
    /// This is the time to beat, or kMaxValue if there is none.
    Time best_time = kMaxValue;
    /// The least peak lies from the first of these to the second.
    Bytes least_room = 0;
    Bytes enough_room = 0;
  };
  struct Outcome {
    /// The order is empty if the recipe gave up.
    Order order;
    bool met_run_cap = false;
  };

  /// Returns whether to try another round, after `tried` recipes at this effort.
  [[nodiscard]] virtual bool goes_on(const Findings& findings, std::int64_t tried) const = 0;
  [[nodiscard]] virtual Outcome follow(const Task& task, Stop stop) const = 0;
  /// Returns whether the next round, at this work for each recipe, stays within the share of `normal_work`
  /// that is worth doing. The very first round always does, unless recomputation is forbidden or useless.
  /// Normal effort goes on only with a phase that did well at quick effort.
  [[nodiscard]] bool affords(const Findings& findings, std::int64_t tried, std::int64_t recipe_work,
                             std::int64_t normal_work) const;

  const Request& request_;
  Effort effort_;

 private:
  std::size_t next_;
  std::size_t end_;
  std::int64_t tried_ = 0;
};

}  // namespace remat::search
