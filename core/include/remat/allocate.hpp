#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "remat/control.hpp"
#include "remat/plan.hpp"

namespace remat {

/// A buffer's position in a list, from 0.
using BufferIndex = std::int32_t;
inline constexpr BufferIndex kNoBuffer = -1;

/// Bytes that need an address from the moment `lower` up to but not including `upper`.
struct Buffer {
  std::string id;
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  Bytes size = 0;
  /// The offset is a multiple of this.
  Bytes alignment = 1;
  std::int32_t device = 0;
  /// A run's working memory, not a result: it takes no slot.
  bool scratch = false;
  /// For people, as in `addmm_3` or `layer_norm[1]`. Unlike the id, it need not be unique, and may be empty.
  std::string name;

  bool operator==(const Buffer&) const = default;
};

enum class Strategy : std::uint8_t {
  /// Any addresses, in as small an arena as can be found.
  kOffsets,
  /// Whole blocks, reused by requests of a similar size.
  kPool,
  /// One slot for each result, and as few slots as possible.
  kSlots,
};

/// Where one run's bytes are.
struct RunStorage {
  enum class Kind : std::uint8_t { kOwn, kInPlace, kView, kExternal };
  /// How its first result came by its buffer. A view of an external result is kExternal too.
  Kind kind = Kind::kOwn;
  /// kNoBuffer for kExternal.
  BufferIndex result = kNoBuffer;
  /// kNoBuffer when the operator needs no scratch memory.
  BufferIndex scratch = kNoBuffer;
};

/// Where one result of one run is.
struct CopyStorage {
  RunStorage::Kind kind = RunStorage::Kind::kOwn;
  /// kNoBuffer for kExternal.
  BufferIndex buffer = kNoBuffer;
};

/// The buffers that a plan needs. Results that share storage share one buffer.
struct PlanBuffers {
  std::vector<Buffer> buffers;
  /// For each buffer, the run that first needs it, and the run whose finish releases it.
  std::vector<RunIndex> first_run;
  std::vector<RunIndex> last_run;
  std::vector<RunStorage> runs;
  /// Result k of a run is `copies[copy_begin[run] + k]`.
  std::vector<CopyStorage> copies;
  std::vector<CopyIndex> copy_begin;
  /// For each buffer, 1 if it is never released. Its `last_run` is then the last to finish.
  std::vector<std::uint8_t> kept;
  /// The buffer of the graph's resident bytes, if it has any.
  BufferIndex resident = kNoBuffer;
};

/// Holds what the replay holds, under the problem's memory rule; kSlots always follows kAdditive, since a
/// slot is allocated before its step. A plan that is over budget or incomplete still has buffers. One with a
/// run that cannot be made throws std::invalid_argument.
[[nodiscard]] PlanBuffers plan_buffers(const Problem& problem, const Plan& plan,
                                       Strategy strategy = Strategy::kOffsets);

struct AllocateOptions {
  Strategy strategy = Strategy::kOffsets;
  /// Every offset is a multiple of this, as well as of its buffer's own alignment.
  Bytes alignment = 1;
  /// The room on each device. The search ends as soon as the arena fits.
  std::optional<Bytes> capacity;
  /// For kPool: by what factor a block's size may differ from the request's. 0 turns reuse off.
  /// Without a value, the best of 1, 2, 4, 8 and 16 is kept.
  std::optional<std::int32_t> range = 16;
};

/// One device's memory.
struct Arena {
  std::int32_t device = 0;
  /// The highest end of a buffer.
  Bytes size = 0;
  /// The most bytes alive at once.
  Bytes lower_bound = 0;
  /// No layout is smaller. Proved; alignment or the search can put it above `lower_bound`.
  Bytes proved_bound = 0;
  /// How many pool blocks or slots there are.
  std::int32_t blocks = 0;

  bool operator==(const Arena&) const = default;
};

struct Layout {
  /// For each buffer, its address in its device's arena.
  std::vector<Bytes> offsets;
  /// For each buffer, its pool block or slot, from 0 on each device. Scratch blocks are numbered after the
  /// slots. Empty for kOffsets.
  std::vector<std::int32_t> blocks;
  /// By device, ascending.
  std::vector<Arena> arenas;
  /// The range that kPool used.
  std::int32_t range = 0;

  /// Totals over the devices.
  [[nodiscard]] Bytes arena() const;
  [[nodiscard]] Bytes lower_bound() const;
  /// Whether every device's arena is within `capacity`.
  [[nodiscard]] bool fits(Bytes capacity) const;

  bool operator==(const Layout&) const = default;
};

/// Gives each buffer an offset so that buffers alive together on one device do not overlap. There is always
/// a layout, though it may exceed the capacity. Throws std::invalid_argument for a value out of range.
[[nodiscard]] Layout allocate(std::span<const Buffer> buffers, const AllocateOptions& options = {},
                              const SearchOptions& search = {}, const RunControl& control = {});

}  // namespace remat
