#pragma once

#include <span>
#include <vector>

#include "remat/hierarchy.hpp"
#include "search/instance.hpp"

namespace remat {

/// Builds a Hierarchy from the bottom up, adding groups wherever the fan-out would be too large.
class TreeBuilder {
 public:
  /// Identifies an operator, or a block that `add` returned.
  using Member = std::int32_t;

  explicit TreeBuilder(const search::Instance& instance)
      : instance_(instance), parent_(instance.count(), search::kNone) {}

  /// Members that are next to each other in the list are grouped together.
  Member add(BlockKind kind, std::vector<Member> members);
  /// Every operator must be below one of the root's members.
  [[nodiscard]] Hierarchy finish(std::vector<Member> members);

 private:
  Member adopt(BlockKind kind, std::span<const Member> members);

  const search::Instance& instance_;
  std::vector<Member> parent_;
  std::vector<BlockKind> kinds_;
};

}  // namespace remat
