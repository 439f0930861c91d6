#include "partition/cheapest_stage.hpp"

#include <algorithm>
#include <limits>

namespace remat::stages {

CheapestStage::CheapestStage(const Model& model)
    : arcs_at_(model.count() + std::size_t{2} * model.result_count()), nodes_(arcs_at_.size()) {
  constexpr Cost kUnlimited = std::numeric_limits<Cost>::max() / 2;
  for (Op op = 0; op < model.count(); ++op) nodes_[op].drain = model.time[op];
  for (Result result = 0; result < model.result_count(); ++result) {
    const std::int32_t entry = model.count() + 2 * result;
    add_arc(entry, entry + 1, model.transfer[result]);
    const auto attach = [&](Op user) {
      add_arc(user, entry, kUnlimited);
      add_arc(entry + 1, user, kUnlimited);
    };
    attach(model.producer[result]);
    for (const Op reader : model.result_readers[result]) attach(reader);
  }
}

void CheapestStage::add_arc(std::int32_t from, std::int32_t to, Cost capacity) {
  arcs_at_[from].push_back(static_cast<std::int32_t>(arcs_.size()));
  arcs_.push_back({to, capacity});
  arcs_at_[to].push_back(static_cast<std::int32_t>(arcs_.size()));
  arcs_.push_back({from, 0});
}

void CheapestStage::clear() {
  ++problem_;
  flow_ = 0;
}

Cost CheapestStage::include(Op op) {
  if (nodes_[op].enclosed == problem_) return flow_;
  for (Cost before = -1; flow_ > before && !exhausted();) {
    before = flow_;
    search_from(op);
  }
  // No flow will ever leave these nodes, so later searches need not enter them.
  for (const std::int32_t node : queue_) nodes_[node].enclosed = problem_;
  queue_.clear();
  return flow_;
}

/// Clears an earlier problem's flow on first meeting a node, so that each problem costs only what it
/// explores.
void CheapestStage::visit(std::int32_t at, std::int32_t came_by) {
  Node& node = nodes_[at];
  if (node.cleared != problem_) {
    for (const std::int32_t arc : arcs_at_[at]) arcs_[arc].flow = 0;
    node.drained = 0;
    node.cleared = problem_;
  }
  node.searched = search_;
  node.came_by = came_by;
  queue_.push_back(at);
}

/// Sends what it can along the path that led to a node. Returns false if the path was too narrow for all of
/// it.
bool CheapestStage::drain(std::int32_t at) {
  const auto along_path = [&](auto action) {
    for (std::int32_t node = at; node != queue_.front(); node = arcs_[nodes_[node].came_by ^ 1].to, --work_) {
      action(nodes_[node].came_by);
    }
  };
  Cost amount = nodes_[at].drain - nodes_[at].drained;
  if (amount == 0) return true;
  along_path([&](std::int32_t arc) { amount = std::min(amount, arcs_[arc].capacity - arcs_[arc].flow); });
  if (amount == 0) return false;
  along_path([&](std::int32_t arc) {
    arcs_[arc].flow += amount;
    arcs_[arc ^ 1].flow -= amount;
  });
  flow_ += amount;
  nodes_[at].drained += amount;
  return nodes_[at].drained == nodes_[at].drain;
}

void CheapestStage::search_from(Op source) {
  ++search_;
  queue_.clear();
  visit(source, 0);
  for (std::size_t next = 0; next < queue_.size() && !exhausted(); ++next) {
    const std::int32_t at = queue_[next];
    if (!drain(at)) continue;
    work_ -= 1 + std::ssize(arcs_at_[at]);
    for (const std::int32_t index : arcs_at_[at]) {
      const Arc& arc = arcs_[index];
      const Node& node = nodes_[arc.to];
      if (arc.flow < arc.capacity && node.searched != search_ && node.enclosed != problem_)
        visit(arc.to, index);
    }
  }
}

}  // namespace remat::stages
