#pragma once

#include <utility>

#include "search/max_flow.hpp"
#include "search/proof/pivots.hpp"

namespace remat::search {

/// The cuts of this network are the ways to pass a pivot: which values are held during its run, and which
/// operators run both before and after it. Every plan gives such a cut.
struct PivotNetwork : MaxFlow {
  /// Looks only at a window of the order, since leaving out operators only makes cuts cheaper.
  PivotNetwork(const Instance& instance, const Pivots& pivots, Op pivot, Bytes neglect, WorkLimit& work);

  /// These are the edges that a cut pays for. They start unbounded, and a `once` operator is not listed.
  std::vector<std::pair<Value, Edge>> holds;
  std::vector<std::pair<Op, Edge>> repeats;
};

}  // namespace remat::search
