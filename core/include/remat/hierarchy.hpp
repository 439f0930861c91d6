#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "remat/graph.hpp"

namespace remat {

/// Gives a block's position in a Hierarchy, from 0.
using BlockIndex = std::int32_t;

/// No block directly holds more blocks and operators than this, counted together.
inline constexpr std::int32_t kMaxBlockFanOut = 48;

enum class BlockKind : std::uint8_t {
  /// It is the whole graph.
  kRoot,
  /// It shares only tiny or widely read results with the rest.
  kPiece,
  /// It joins a forward block with the backward block that reads its results.
  kLayer,
  kForward,
  kBackward,
  /// It holds neighbours that are put together only to keep the fan-out small.
  kGroup,
};

/// Returns "root", "piece", "layer", "forward", "backward" or "group".
[[nodiscard]] std::string_view block_kind_name(BlockKind kind);

struct Block {
  /// The root has -1 for its parent.
  BlockIndex parent = -1;
  BlockKind kind = BlockKind::kRoot;
  /// This is the first block with the same edges and sizes. Names, ids and times may differ.
  BlockIndex shape = 0;
  /// This many blocks in the whole graph have this shape.
  std::int32_t repeat = 1;
  /// This counts the operators in the block and in all below it.
  std::int32_t op_count = 0;

  bool operator==(const Block&) const = default;
};

/// Groups a graph's operators into a tree of blocks, so that a large graph can be drawn folded. Edges between
/// two blocks may run both ways, so the caller must not take the blocks for an acyclic graph.
struct Hierarchy {
  /// The root is first, and every block comes after its parent.
  std::vector<Block> blocks;
  /// Each operator is held directly by this block.
  std::vector<BlockIndex> block_of;

  bool operator==(const Hierarchy&) const = default;
};

/// Finds the blocks from edges and sizes alone, in near-linear time; see docs/algorithm.md.
[[nodiscard]] Hierarchy find_hierarchy(const Graph& graph);

}  // namespace remat
