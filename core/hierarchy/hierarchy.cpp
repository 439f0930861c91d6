#include "remat/hierarchy.hpp"

#include <array>
#include <utility>

#include "hierarchy/tree.hpp"
#include "search/structure/layers.hpp"

namespace remat {
namespace {

using namespace search;

using Members = std::vector<TreeBuilder::Member>;

/// A piece with fewer operators is shown whole.
constexpr Step kSmallestLayeredPiece = 2 * kUsualGrain;

/// Every operator of the graph, with the sizes as written.
Instance as_written(const Graph& graph) {
  Instance instance;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    for (const ResultIndex result : graph.reads(op)) instance.reads.push(result);
    instance.add({.step_mem = graph.run_mem(op) + graph.output_mem(op), .time = graph.time_cost(op)});
    for (const ResultIndex result : graph.results(op)) instance.add_result(graph.result_size(result));
  }
  instance.link();
  return instance;
}

class HierarchyFinder {
 public:
  explicit HierarchyFinder(const Instance& instance)
      : pieces_(find_pieces(instance)), line_(structural_timeline(instance, pieces_)), tree_(instance) {}

  Hierarchy find() {
    std::vector<Members> pieces;
    int large_pieces = 0;
    for (Step begin = 0, end = 0; begin < line_.size(); begin = end) {
      while (end < line_.size() &&
             pieces_.of[line_.steps.origin[end]] == pieces_.of[line_.steps.origin[begin]])
        ++end;
      const bool large = end - begin >= kSmallestLayeredPiece;
      large_pieces += large ? 1 : 0;
      pieces.push_back(large ? layers_of(begin, end) : ops_of(begin, end));
    }
    Members top;
    for (Members& piece : pieces) {
      if (large_pieces > 1) {
        enclose(BlockKind::kPiece, std::move(piece), top);
      } else {
        top.insert(top.end(), piece.begin(), piece.end());
      }
    }
    return tree_.finish(std::move(top));
  }

 private:
  /// A block of one member would only cost a click.
  void enclose(BlockKind kind, Members members, Members& into) {
    if (members.empty()) return;
    into.push_back(members.size() == 1 ? members.front() : tree_.add(kind, std::move(members)));
  }

  [[nodiscard]] Members ops_of(Step begin, Step end) const {
    return {line_.steps.origin.begin() + begin, line_.steps.origin.begin() + end};
  }

  Members layers_of(Step begin, Step end) {
    Members layers;
    for (const Reversal& reversal : find_reversals(line_, begin, end, 0)) {
      for (const Layer& layer : cut_into_layers(line_, reversal, kUsualGrain)) add_layer(layer, layers);
    }
    return layers;
  }

  void add_layer(const Layer& layer, Members& into) {
    Members forward = ops_of(layer.forward_begin, layer.forward_end);
    if (layer.backward_begin == layer.backward_end)
      return enclose(BlockKind::kGroup, std::move(forward), into);
    Members halves;
    enclose(BlockKind::kForward, std::move(forward), halves);
    enclose(BlockKind::kBackward, ops_of(layer.backward_begin, layer.backward_end), halves);
    enclose(BlockKind::kLayer, std::move(halves), into);
  }

  Pieces pieces_;
  Timeline line_;
  TreeBuilder tree_;
};

}  // namespace

std::string_view block_kind_name(BlockKind kind) {
  constexpr std::array kNames{"root", "piece", "layer", "forward", "backward", "group"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Hierarchy find_hierarchy(const Graph& graph) {
  const Instance instance = as_written(graph);
  return HierarchyFinder(instance).find();
}

}  // namespace remat
