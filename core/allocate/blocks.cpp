#include "allocate/blocks.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <tuple>

#include "allocate/devices.hpp"
#include "allocate/packing.hpp"
#include "graph/sort.hpp"

namespace remat::allocation {
namespace {

using BlockIndex = std::int32_t;
constexpr BlockIndex kNoBlock = -1;
/// Each free block is kept under the key by which requests look for it.
using FreeBlocks = std::set<std::pair<Bytes, BlockIndex>>;

/// Returns whether `large` is at most `range` times `small`. It avoids the product, which could overflow.
bool within(Bytes large, Bytes small, std::int32_t range) {
  return range > 0 && (large + range - 1) / range <= small;
}

/// Returns the smallest free block that is large enough, or else the largest that is not. The lowest id wins
/// among equals.
FreeBlocks::const_iterator match(const FreeBlocks& free, Bytes size, std::int32_t range) {
  const auto larger = free.lower_bound({size, 0});
  if (larger != free.end() && within(larger->first, size, range)) return larger;
  if (larger == free.begin()) return free.end();
  const Bytes smaller = std::prev(larger)->first;
  // MXNet rounds this end of the range down.
  return range > 0 && smaller >= size / range ? free.lower_bound({smaller, 0}) : free.end();
}

class BlockTable {
 public:
  BlockTable(std::span<const Buffer> buffers, Layout& layout) : buffers_(buffers), layout_(layout) {}

  [[nodiscard]] BlockIndex size() const { return static_cast<BlockIndex>(blocks_.size()); }

  /// Serves the requests, which are in order of time, from blocks of their own. Without a range any free
  /// block will do, and the lowest is taken.
  void serve(std::span<const BufferIndex> requests, std::optional<std::int32_t> range) {
    FreeBlocks free;
    std::set<std::pair<std::int64_t, BlockIndex>> busy_until;
    for (const BufferIndex index : requests) {
      const Buffer& buffer = buffers_[index];
      while (!busy_until.empty() && busy_until.begin()->first <= buffer.lower) {
        const BlockIndex released = busy_until.begin()->second;
        free.emplace(range ? blocks_[released].size : 0, released);
        busy_until.erase(busy_until.begin());
      }
      const auto found = range ? match(free, buffer.size, *range) : free.begin();
      const BlockIndex block = found == free.end() ? size() : found->second;
      if (found == free.end()) {
        blocks_.emplace_back();
      } else {
        free.erase(found);
      }
      blocks_[block].size = std::max(blocks_[block].size, buffer.size);
      layout_.blocks[index] = block;
      busy_until.emplace(buffer.upper, block);
    }
  }

  /// Lays the blocks end to end, each aligned for all its buffers.
  void assign_offsets(std::span<const BufferIndex> members, Bytes alignment) {
    for (const BufferIndex index : members) {
      Bytes& shared = blocks_[layout_.blocks[index]].alignment;
      const Bytes own = std::lcm(buffers_[index].alignment, alignment);
      if (own / std::gcd(own, shared) > kMaxValue / shared) {
        throw std::invalid_argument("buffer " + buffers_[index].id +
                                    " makes its block's alignment too large");
      }
      shared = std::lcm(shared, own);
    }
    Bytes end = 0;
    for (Block& block : blocks_) {
      // Saturating keeps the sums in range; an arena this large is refused later.
      block.offset = block.size == 0 ? 0 : align_up(std::min(end, kNoLimit), block.alignment);
      end = std::max(end, block.offset + block.size);
    }
    for (const BufferIndex index : members) layout_.offsets[index] = blocks_[layout_.blocks[index]].offset;
  }

 private:
  struct Block {
    Bytes size = 0;
    Bytes alignment = 1;
    Bytes offset = 0;
  };

  std::span<const Buffer> buffers_;
  Layout& layout_;
  std::vector<Block> blocks_;
};

/// At one moment, results ask before scratch memory, and larger buffers before smaller ones.
void sort_requests(std::span<const Buffer> buffers, std::vector<BufferIndex>& requests) {
  sort_stably(requests, [&](BufferIndex first, BufferIndex second) {
    const Buffer& a = buffers[first];
    const Buffer& b = buffers[second];
    return std::tie(a.lower, a.scratch, b.size, a.upper, a.id) <
           std::tie(b.lower, b.scratch, a.size, b.upper, b.id);
  });
}

Layout lay_out(std::span<const Buffer> buffers, std::span<const Device> devices, Bytes alignment,
               std::optional<std::int32_t> range) {
  Layout layout{.offsets = std::vector<Bytes>(buffers.size()),
                .blocks = std::vector<BlockIndex>(buffers.size(), kNoBlock),
                .range = range.value_or(0)};
  for (const Device& device : devices) {
    std::vector<BufferIndex> counted;
    std::vector<BufferIndex> aside;
    for (const BufferIndex index : device.members) {
      (!range && buffers[index].scratch ? aside : counted).push_back(index);
    }
    BlockTable table(buffers, layout);
    table.serve(counted, range);
    const BlockIndex count = table.size();
    table.serve(aside, range);
    table.assign_offsets(device.members, alignment);
    layout.arenas.push_back(measure_arena(buffers, device, layout.offsets));
    layout.arenas.back().blocks = count;
  }
  return layout;
}

}  // namespace

Layout lay_out_blocks(std::span<const Buffer> buffers, const AllocateOptions& options) {
  std::vector<Device> devices = group_by_device(buffers);
  for (Device& device : devices) sort_requests(buffers, device.members);
  if (options.strategy == Strategy::kSlots) return lay_out(buffers, devices, options.alignment, std::nullopt);
  Layout best = lay_out(buffers, devices, options.alignment, options.range.value_or(1));
  if (options.range) return best;
  for (const std::int32_t range : {2, 4, 8, 16}) {
    Layout layout = lay_out(buffers, devices, options.alignment, range);
    if (layout.arena() < best.arena()) best = std::move(layout);
  }
  return best;
}

}  // namespace remat::allocation
