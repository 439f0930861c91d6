#pragma once

#include <mutex>

#include "allocate/devices.hpp"
#include "allocate/jobs.hpp"
#include "allocate/tasks.hpp"

namespace remat::allocation {

/// Searches for the least arena, for Strategy::kOffsets. The first round gives every part a layout by the
/// left-edge algorithm, and the second tries the slower greedy methods. Each later round takes a device that
/// is above its goal, and searches on its highest parts.
class OffsetsJob final : public LayoutJob {
 public:
  OffsetsJob(std::vector<Buffer> buffers, const AllocateOptions& options, const SearchOptions& search);

  std::vector<Message> next_round() override;
  [[nodiscard]] Message run(const Message& task, Stop stop) const override;
  void absorb(const std::vector<Message>& results) override;
  [[nodiscard]] double progress() const override;
  [[nodiscard]] int revision() const override { return revision_; }

 private:
  /// Every task needs this division of the buffers. It is made on first use, to keep the constructor cheap.
  struct Split {
    std::vector<Device> devices;
    std::vector<Part> parts;
    /// Each device's parts run from its entry up to the next.
    std::vector<PartIndex> first_part{0};
    /// Only the buffers that are in no part have their offsets here.
    std::vector<Bytes> offsets;
  };
  struct Best {
    std::vector<Bytes> offsets;
    /// The height includes the part's base.
    Bytes height = kNoLimit;
  };

  [[nodiscard]] const Split& split() const;
  [[nodiscard]] Layout assemble() const override;
  std::vector<Message> left_edge_round();
  std::vector<Message> greedy_round();
  [[nodiscard]] std::vector<Message> search_round() const;
  /// Returns the arena at which the search of the current device ends.
  [[nodiscard]] Bytes goal() const;
  /// Returns the current device's parts that reach above the level, highest first.
  [[nodiscard]] std::vector<PartIndex> parts_above(Bytes level) const;
  /// Returns whether any part became lower.
  bool keep_better(const TaskResult& result);

  std::vector<Buffer> buffers_;
  AllocateOptions options_;
  std::uint64_t seed_;
  std::int64_t budget_;
  /// A little waste is accepted, because the table is huge.
  bool settles_;
  mutable std::once_flag split_made_;
  mutable Split split_;

  std::vector<Best> best_;
  /// No arena of a device can be smaller than its entry.
  std::vector<Bytes> bounds_;
  std::size_t device_ = 0;
  std::uint32_t round_ = 0;
  std::int64_t spent_ = 0;
  /// Each task on a small part gets this much work, which grows from round to round.
  std::int64_t slice_ = 0;
  /// One pass in layers took this much, so repair needs at least as much.
  std::int64_t layers_work_ = 0;
  /// Large parts go without repair while min-conflicts beats it.
  bool repair_pays_ = true;
  int revision_ = 0;
};

}  // namespace remat::allocation
