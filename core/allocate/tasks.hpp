#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "allocate/packing.hpp"
#include "job/job.hpp"

namespace remat::allocation {

using PartIndex = std::int32_t;

enum class Method : std::uint8_t {
  kLeftEdge,
  kLeftEdgeBackwards,
  kFirstFit,
  kLayers,
  kMinConflicts,
  kRepair,
  kExact
};

/// A task applies one method to some parts in turn.
struct Task {
  Method method = Method::kLeftEdge;
  std::uint64_t seed = 0;
  std::int64_t work = 0;
  /// The search ends once the arena is within this.
  Bytes target = 0;
  std::vector<PartIndex> parts;
  /// The parts' best layouts so far follow one another here. The greedy methods need none.
  std::vector<Bytes> offsets;

  [[nodiscard]] Message packed() const { return pack(method, seed, work, target, parts, offsets); }
};

struct TaskResult {
  std::int64_t work = 0;
  /// These are the parts that got a layout, and their offsets follow one another in `offsets`.
  std::vector<PartIndex> parts;
  std::vector<Bytes> offsets;
  /// No arena is smaller, if the search proved a target impossible.
  Bytes bound = 0;

  [[nodiscard]] static TaskResult unpacked(const Message& message);
};

[[nodiscard]] Message run_task(std::span<const Part> parts, const Message& message, Stop stop);

}  // namespace remat::allocation
