#include "remat/execute_order.hpp"

#include <algorithm>
#include <map>
#include <stdexcept>
#include <string_view>
#include <utility>

#include "remat/solve.hpp"

namespace remat::challenge {
namespace {

bool same_node(const Node& a, const Node& b) {
  return a.identity.value() == b.identity.value() && a.name == b.name;
}

bool same_contents(const Node& a, const Node& b) {
  return a.run_mem == b.run_mem && a.output_mem == b.output_mem && a.time_cost == b.time_cost &&
         std::ranges::equal(a.inputs, b.inputs, same_node);
}

/// Finds a node's first position in the list, which serves as its id.
class Positions {
 public:
  explicit Positions(const std::vector<Node>& nodes) {
    for (std::size_t position = 0; position < nodes.size(); ++position) {
      const Node& node = nodes[position];
      const std::size_t first =
          by_name_[node.name].try_emplace(node.identity.value(), position).first->second;
      if (!same_contents(nodes[first], node)) {
        throw std::invalid_argument("all_nodes has two copies of " + node.name + " that differ");
      }
    }
  }

  [[nodiscard]] OpId of(const Node& node, const Node& reader) const {
    const auto complaint = [&](const char* reason) {
      return std::invalid_argument(reader.name + " reads " + node.name + reason);
    };
    const auto named = by_name_.find(node.name);
    if (named == by_name_.end()) throw complaint(", which is not in all_nodes");
    const auto& namesakes = named->second;
    const auto copied = namesakes.size() == 1 ? namesakes.begin() : namesakes.find(node.identity.value());
    if (copied == namesakes.end()) throw complaint(", which is the name of several nodes and a copy of none");
    return static_cast<OpId>(copied->second);
  }

 private:
  std::map<std::string_view, std::map<std::uint64_t, std::size_t>> by_name_;
};

Graph graph_of(const std::vector<Node>& nodes) {
  const Positions positions(nodes);
  GraphBuilder builder;
  OpId id = 0;
  for (const Node& node : nodes) {
    Operator op{id++, node.name, {}, node.run_mem, node.output_mem, node.time_cost};
    for (const Node& input : node.inputs) op.inputs.push_back(positions.of(input, node));
    if (positions.of(node, node) == op.id) builder.add(op);
  }
  return builder.build();
}

[[noreturn]] void refuse(const Problem& problem, const Solution& solution) {
  std::string message = solution.status == Status::kInfeasible ? "no order fits" : "no order was found";
  message += " in a total_memory of " + std::to_string(problem.budget);
  if (solution.working_budget) message += "; one fits in " + std::to_string(*solution.working_budget);
  throw std::runtime_error(message);
}

}  // namespace

std::vector<Node> ExecuteOrder(const std::vector<Node>& all_nodes, const std::string& output_name,
                               std::int64_t total_memory, const SearchOptions& options) {
  const Graph graph = graph_of(all_nodes);
  const Problem problem{graph, total_memory, MemoryRule::kOverlap, graph.find_name(output_name)};
  if (!problem.output) throw std::invalid_argument("no node in all_nodes is named " + output_name);
  const Solution solution = solve(problem, options);
  if (!solution.has_plan()) refuse(problem, solution);
  std::vector<Node> order;
  order.reserve(solution.plan.ops.size());
  for (const OpIndex op : solution.plan.ops) order.push_back(all_nodes[graph.id(op)]);
  return order;
}

}  // namespace remat::challenge
