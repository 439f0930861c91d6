#pragma once

#include "remat/plan.hpp"
#include "search/instance.hpp"

// These functions convert between a Problem and the Instance that the heuristics plan; see docs/algorithm.md.
namespace remat::search {

/// Says how an instance stands in for views, which may keep an older copy of their base alive.
enum class Views : std::uint8_t {
  /// A view is a read of its base. This never understates memory, so every order that fits is a plan.
  kFolded,
  /// A view is an empty value whose readers also read its base. This never overstates memory, so bounds hold.
  /// The instance always has the added last operator.
  kRelaxed,
};

/// Returns an instance of the required operators. An ignored input is an empty value, kept outputs are read
/// by an added last operator, and resident bytes are left out.
[[nodiscard]] Instance make_instance(const Problem& problem, Views views = Views::kFolded);

/// Returns the instance's operator for each of the graph's, or kNone.
[[nodiscard]] std::vector<Op> reduced_ops(const Graph& graph, const Instance& instance);

/// Returns whether every order scores exactly as its plan does. With views, the plan may do better.
[[nodiscard]] bool is_exact_reduction(const Graph& graph);

/// Turns an order into a plan by putting the views back. The order must have no needless runs.
[[nodiscard]] Plan to_plan(const Problem& problem, const Instance& instance, const Order& order);

/// Turns a plan into an order of the instance. The plan must be valid but for the budget.
[[nodiscard]] Order to_order(const Problem& problem, const Instance& instance, const Plan& plan);

}  // namespace remat::search
