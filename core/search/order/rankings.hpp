#pragma once

#include "search/instance.hpp"

// Each of these lists every operator once. None looks at names, and ids only break ties.
namespace remat::search {

/// Finishes one branch before the next, starting with the one that needs most room beyond what it leaves.
[[nodiscard]] Order depth_first_order(const Instance& instance);

/// Sorts by the longest path from a source, so that side branches run when the main line passes them.
[[nodiscard]] Order level_order(const Instance& instance);

/// Sorts by level too, but all of a level that read one shared value run together, as in a stationary
/// dataflow. A block of products then holds the operands of one side only.
[[nodiscard]] Order stationary_order(const Instance& instance);

/// Follows a spine: the path back from the end that always takes the input with the most ancestors. What the
/// spine needs runs just in time, and long side chains keep up with it. This recovers the order of a traced
/// program from the running sums of its shared weights' gradients.
[[nodiscard]] Order spine_order(const Instance& instance);

/// Sweeps across the graph from one end, breadth first and whichever way the edges point (Cuthill and McKee,
/// 1969). This recovers the order of a sliding window, whose operators share inputs only with their
/// neighbours.
[[nodiscard]] Order cuthill_mckee_order(const Instance& instance);

/// Keeps together the pieces that remain when the lightest `ignored_share` of the results is ignored, with
/// pieces that share the heavier of those side by side. Within a piece the list follows `base`. A result is
/// light when it is small or has many readers. The list may put an operator before its inputs.
[[nodiscard]] std::vector<Op> list_by_pieces(const Instance& instance, const Order& base,
                                             double ignored_share);

/// Follows the list, running an operator's missing inputs just before it.
[[nodiscard]] Order pull_inputs(const Instance& instance, const std::vector<Op>& list);

/// Follows the list, holding an operator back until its inputs have run.
[[nodiscard]] Order await_inputs(const Instance& instance, const std::vector<Op>& list);

}  // namespace remat::search
