#pragma once

#include <memory>
#include <vector>

#include "job/job.hpp"
#include "remat/allocate.hpp"

// This header offers remat::allocate as a job, for hosts that bring their own workers.
namespace remat::allocation {

class LayoutJob : public Job {
 public:
  /// Returns the best layout so far. The caller must have completed the first round. Throws
  /// std::invalid_argument if the arenas add up to more than kMaxValue.
  [[nodiscard]] Layout layout() const;
  /// Returns a number that rises whenever `layout` changes.
  [[nodiscard]] virtual int revision() const = 0;

 private:
  [[nodiscard]] virtual Layout assemble() const = 0;
};

[[nodiscard]] std::unique_ptr<LayoutJob> make_layout_job(std::vector<Buffer> buffers,
                                                         const AllocateOptions& options,
                                                         const SearchOptions& search);

}  // namespace remat::allocation
