#include "hierarchy/tree.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "graph/surroundings.hpp"

namespace remat {
namespace {

using namespace search;

/// Returns the smallest group size that reaches `count` members in as few levels as the fan-out allows.
std::size_t group_size(std::size_t count) {
  const auto levels_needed = [count](std::uint64_t size) {
    int levels = 1;
    for (std::uint64_t reach = size; reach < count; reach *= size) ++levels;
    return levels;
  };
  std::size_t size = kMaxBlockFanOut;
  while (size > 2 && levels_needed(size - 1) == levels_needed(size)) --size;
  return size;
}

/// For each operator, a hash of its sizes and of all that it is connected to within its own block.
std::vector<std::uint64_t> op_hashes(const Instance& instance, const std::vector<BlockIndex>& block_of) {
  std::vector<std::uint64_t> hashes(instance.count());
  for (Op op = 0; op < instance.count(); ++op) hashes[op] = mix(instance.made[op], instance.step_mem[op]);
  hash_surroundings(hashes, instance.inputs, instance.readers,
                    [&](Op a, Op b) { return block_of[a] == block_of[b]; });
  return hashes;
}

std::vector<std::uint64_t> block_hashes(const Instance& instance, const Hierarchy& tree) {
  const std::vector<std::uint64_t> of_op = op_hashes(instance, tree.block_of);
  std::vector<std::uint64_t> hashes(tree.blocks.size());
  for (Op op = 0; op < instance.count(); ++op) {
    hashes[tree.block_of[op]] += of_op[op];
    for (const Op input : instance.inputs[op]) {
      // An edge belongs to the lowest block that holds both its ends.
      BlockIndex from = tree.block_of[input];
      for (BlockIndex to = tree.block_of[op]; from != to;) {
        BlockIndex& lower = from > to ? from : to;
        lower = tree.blocks[lower].parent;
      }
      hashes[from] += mix(of_op[input], of_op[op]);
    }
  }
  for (std::size_t block = hashes.size(); block-- > 1;) {
    hashes[block] = mix(hashes[block], static_cast<std::uint64_t>(tree.blocks[block].kind));
    hashes[tree.blocks[block].parent] += hashes[block];
  }
  return hashes;
}

void count_repeats(const Instance& instance, Hierarchy& tree) {
  const std::vector<std::uint64_t> hashes = block_hashes(instance, tree);
  std::map<std::uint64_t, BlockIndex> first;
  for (BlockIndex block = 0; std::cmp_less(block, hashes.size()); ++block) {
    const BlockIndex shape = first.try_emplace(hashes[block], block).first->second;
    tree.blocks[block].shape = shape;
    if (shape != block) ++tree.blocks[shape].repeat;
  }
  for (Block& block : tree.blocks) block.repeat = tree.blocks[block.shape].repeat;
}

}  // namespace

TreeBuilder::Member TreeBuilder::adopt(BlockKind kind, std::span<const Member> members) {
  const auto block = static_cast<Member>(parent_.size());
  for (const Member member : members) parent_[member] = block;
  parent_.push_back(kNone);
  kinds_.push_back(kind);
  return block;
}

TreeBuilder::Member TreeBuilder::add(BlockKind kind, std::vector<Member> members) {
  while (members.size() > kMaxBlockFanOut) {
    const std::size_t size = group_size(members.size());
    std::vector<Member> groups;
    for (std::size_t begin = 0; begin < members.size(); begin += size) {
      const auto group = std::span(members).subspan(begin, std::min(size, members.size() - begin));
      groups.push_back(group.size() == 1 ? group.front() : adopt(BlockKind::kGroup, group));
    }
    members = std::move(groups);
  }
  return adopt(kind, members);
}

Hierarchy TreeBuilder::finish(std::vector<Member> members) {
  const Member root = add(BlockKind::kRoot, std::move(members));
  const Op op_count = instance_.count();
  Adjacency parents;
  for (Member block = op_count; block <= root; ++block) {
    if (block != root) parents.push(parent_[block] - op_count);
    parents.end_row();
  }
  const Adjacency children = parents.reversed();

  Hierarchy tree{.blocks = {Block{}}};
  std::vector<std::int32_t> queue{root - op_count};
  std::vector<BlockIndex> index(kinds_.size());
  for (BlockIndex block = 0; std::cmp_less(block, queue.size()); ++block) {
    index[queue[block]] = block;
    for (const std::int32_t child : children[queue[block]]) {
      queue.push_back(child);
      tree.blocks.push_back({.parent = block, .kind = kinds_[child]});
    }
  }
  for (Op op = 0; op < op_count; ++op) {
    tree.block_of.push_back(index[parent_[op] - op_count]);
    ++tree.blocks[tree.block_of.back()].op_count;
  }
  for (std::size_t block = tree.blocks.size(); block-- > 1;) {
    tree.blocks[tree.blocks[block].parent].op_count += tree.blocks[block].op_count;
  }
  count_repeats(instance_, tree);
  return tree;
}

}  // namespace remat
