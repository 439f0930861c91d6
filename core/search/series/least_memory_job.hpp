#pragma once

#include "search/series/series.hpp"

namespace remat::search {

/// Searches for the least peak without recomputation and with it, makes the plan at that peak fast, and then
/// looks for a knee.
class LeastMemoryJob : public Series {
 public:
  LeastMemoryJob(const Problem& problem, const SearchOptions& options);

  [[nodiscard]] const LeastMemory& found() const { return found_; }
  [[nodiscard]] const Solution& solution() const { return found_.best(); }
  /// Returns whether only the knee is left to find, so that the least peak will fall no further.
  [[nodiscard]] bool has_least_peak() const { return stage_ > kTime; }
  /// Returns a number that rises whenever the result changes.
  [[nodiscard]] int revision() const { return revision_; }

 protected:
  [[nodiscard]] std::optional<Query> next_query() override;
  [[nodiscard]] std::vector<const Solution*> known(const Query& query) const override;
  void take(const Query& query, const Solution& solution) override;

  int revision_ = 0;

 private:
  /// The searches run in this order. Each after kTime is a probe for the knee.
  enum : std::uint8_t { kNotBegun, kPlainPeak, kPeak, kTime };

  [[nodiscard]] std::optional<Query> next_probe();

  int stage_ = kNotBegun;
  LeastMemory found_;
  Bytes lowest_peak_ = kMaxValue;
  /// These hold the results of the latest probe, and of the closest one that was fast enough.
  Solution probe_;
  Solution knee_;
  /// A probe must meet this time.
  Time fast_enough_ = 0;
};

/// Returns the options with which `solve` runs this job while it has no plan. So `solve` meets the least peak
/// that they give.
[[nodiscard]] inline SearchOptions as_least_peak_phase(SearchOptions options) {
  options.gap = 0;
  return options;
}

}  // namespace remat::search
