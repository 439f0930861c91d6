#pragma once

#include <cstdint>
#include <vector>

#include "graph/adjacency.hpp"
#include "job/work.hpp"
#include "remat/partition.hpp"

namespace remat::stages {

/// A Model numbers its operators from 0, with inputs before their readers.
using Op = std::int32_t;
using Order = std::vector<Op>;
/// An assignment gives each operator's stage.
using Assignment = std::vector<std::int32_t>;
/// A cost is a time in the Model's own whole units, so that sums are exact and their order does not matter.
using Cost = std::int64_t;

/// A Model numbers only the results that are read and cost something to send, from 0 in the order of the
/// operators.
using Result = std::int32_t;

/// A split is an assignment together with the highest cost of its stages.
struct Split {
  Assignment stage_of;
  Cost bottleneck = 0;
};

/// Reduces a partition problem to what the search without a stage budget needs. It leaves out the operators
/// that can follow a neighbour at no cost, which are those that take no time at the graph's edge, such as
/// weights.
struct Model {
  explicit Model(const PartitionProblem& problem);

  // These are indexed by operator.
  Adjacency inputs;
  Adjacency readers;
  Adjacency reads;
  Adjacency makes;
  std::vector<Cost> time;
  /// This sums the transfers of all the operator's results, for heuristics.
  std::vector<Cost> output_transfer;

  // These are indexed by result.
  std::vector<Op> producer;
  Adjacency result_readers;
  /// Sending the result costs this much, and so does receiving it. It is rounded down, so that bounds stay
  /// sound.
  std::vector<Cost> transfer;

  /// One unit of the Graph's time is this many units of cost.
  double scale = 1;
  Cost total_time = 0;

  [[nodiscard]] Op count() const { return inputs.size(); }
  [[nodiscard]] Result result_count() const { return result_readers.size(); }
  /// Returns the number of operators and edges, which is the work of one pass over the graph.
  [[nodiscard]] std::int64_t extent() const { return std::int64_t{count()} + inputs.edge_count(); }
  /// Returns the stage of every operator of the Graph, with empty stages closed up. `graph` must be the
  /// problem's.
  [[nodiscard]] Assignment expand(const Graph& graph, const Assignment& stage_of) const;

 private:
  enum class Role : std::uint8_t { kKept, kFollowsInputs, kFollowsReaders };

  void choose_roles(const PartitionProblem& problem);

  /// This is indexed by the Graph's operators, not the Model's.
  std::vector<Role> roles_;
};

}  // namespace remat::stages
