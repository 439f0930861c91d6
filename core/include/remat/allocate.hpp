#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "remat/control.hpp"
#include "remat/plan.hpp"

// Addresses for buffers; see docs/allocate.md.
namespace remat {

/// Gives a buffer's position in a list, from 0.
using BufferIndex = std::int32_t;
inline constexpr BufferIndex kNoBuffer = -1;

/// Stands for bytes that need an address from the moment `lower` up to but not including `upper`.
struct Buffer {
  std::string id;
  std::int64_t lower = 0;
  std::int64_t upper = 0;
  Bytes size = 0;
  /// The offset is a multiple of this.
  Bytes alignment = 1;
  std::int32_t device = 0;
  /// If true, it is a run's working memory and not a result, so it takes no slot.
  bool scratch = false;
  /// Reports show this name, such as `layer_norm[1]`. Unlike the id, it need not be unique, and may be empty.
  std::string name;

  bool operator==(const Buffer&) const = default;
};

enum class Strategy : std::uint8_t {
  /// Buffers get any addresses, in as small an arena as can be found.
  kOffsets,
  /// Buffers get whole blocks, which requests of a similar size reuse.
  kPool,
  /// Each result gets one slot, and as few slots as possible are used.
  kSlots,
};

/// Says where one result of one run is stored.
struct CopyStorage {
  /// This is the replay's kind, except that a view of an external result is kExternal too, and that no
  /// storage is shared between devices.
  Copy::Kind kind = Copy::Kind::kOwn;
  /// It is kNoBuffer for an external result.
  BufferIndex buffer = kNoBuffer;
};

/// Lists the buffers that a plan needs. Results that share storage share one buffer.
struct PlanBuffers {
  std::vector<Buffer> buffers;
  /// Each buffer is first needed by `first_run`, and is released by the finish of `last_run`.
  std::vector<RunIndex> first_run;
  std::vector<RunIndex> last_run;
  /// Each run has its scratch memory in this buffer, or has kNoBuffer if it needs none.
  std::vector<BufferIndex> scratch;
  /// Result k of a run is `copies[copy_begin[run] + k]`.
  std::vector<CopyStorage> copies;
  std::vector<CopyIndex> copy_begin;
  /// A buffer that is never released has 1 here. Its `last_run` is then the last to finish.
  std::vector<std::uint8_t> kept;
  /// This buffer holds the graph's resident bytes, if it has any.
  BufferIndex resident = kNoBuffer;
  /// The buffers' lifetimes follow this rule.
  MemoryRule rule = MemoryRule::kAdditive;
};

/// Finds buffers that hold what the replay holds, under the problem's memory rule. kSlots always follows
/// kAdditive, since a slot is allocated before its step. A plan that is over budget or incomplete still has
/// buffers, but one with a run that cannot be made throws std::invalid_argument.
[[nodiscard]] PlanBuffers plan_buffers(const Problem& problem, const Plan& plan,
                                       Strategy strategy = Strategy::kOffsets);

/// Describes one thing that a runtime does to a buffer, before or after a run.
struct BufferAction {
  enum class Verb : std::uint8_t {
    /// Gives a result its storage, in the way that its CopyStorage says.
    kStore,
    /// Takes the run's scratch memory, which goes without an action of its own when the run finishes.
    kScratch,
    kRelease,
  };
  Verb verb = Verb::kStore;
  /// If true, it is done once the run has finished, and otherwise before the run starts.
  bool after = false;
  /// For kStore this is a position in PlanBuffers::copies, and otherwise one in PlanBuffers::buffers.
  std::int32_t subject = 0;
};

/// The actions of each run lie from `actions[begin[run]]` up to `actions[begin[run + 1]]`.
struct BufferActions {
  std::vector<BufferAction> actions;
  std::vector<std::int32_t> begin;
};

/// Tells a plan's buffers step by step, for a caller that narrates them. A runtime must keep the order of a
/// run's actions, since a result may be given the bytes of a buffer that was released just before.
[[nodiscard]] BufferActions buffer_actions(const PlanBuffers& found);

struct AllocateOptions {
  Strategy strategy = Strategy::kOffsets;
  /// Every offset is a multiple of this, as well as of its buffer's own alignment.
  Bytes alignment = 1;
  /// Each device has this much room. The search ends as soon as the arena fits.
  std::optional<Bytes> capacity;
  /// With kPool, a block's size may differ from the request's by this factor, and 0 turns reuse off.
  /// Without a value, the best of 1, 2, 4, 8 and 16 is kept.
  std::optional<std::int32_t> range = 16;
};

/// Describes one device's memory.
struct Arena {
  std::int32_t device = 0;
  /// No buffer ends above this address.
  Bytes size = 0;
  /// This many bytes are alive at the fullest moment.
  Bytes lower_bound = 0;
  /// It is proved that no layout is smaller. Alignment or the search can put it above `lower_bound`.
  Bytes proved_bound = 0;
  /// There are this many pool blocks or slots.
  std::int32_t blocks = 0;

  bool operator==(const Arena&) const = default;
};

struct Layout {
  /// Each buffer lies at this address in its device's arena.
  std::vector<Bytes> offsets;
  /// Each buffer lies in this pool block or slot, counted from 0 on each device. Scratch blocks are numbered
  /// after the slots. With kOffsets the list is empty.
  std::vector<std::int32_t> blocks;
  /// The arenas are sorted by device.
  std::vector<Arena> arenas;
  /// kPool used this range, which matters if the options left it open.
  std::int32_t range = 0;

  /// These two return totals over the devices.
  [[nodiscard]] Bytes arena() const;
  [[nodiscard]] Bytes lower_bound() const;
  /// Tells whether every device's arena is within `capacity`.
  [[nodiscard]] bool fits(Bytes capacity) const;

  bool operator==(const Layout&) const = default;
};

/// Gives each buffer an offset so that buffers alive together on one device do not overlap. There is always
/// a layout, though it may exceed the capacity. Throws std::invalid_argument for a value out of range.
[[nodiscard]] Layout allocate(std::span<const Buffer> buffers, const AllocateOptions& options = {},
                              const SearchOptions& search = {}, const RunControl& control = {});

}  // namespace remat
