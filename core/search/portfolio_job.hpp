#pragma once

#include "search/phase.hpp"

namespace remat::search {

/// Takes one problem through the portfolio's stages.
class PortfolioJob final : public Job {
 public:
  PortfolioJob(const Problem& problem, const SearchOptions& options, Goal goal, Economy economy = {});

  std::vector<Message> next_round() override;
  [[nodiscard]] Message run(const Message& task, Stop stop) const override;
  void absorb(const std::vector<Message>& results) override;
  [[nodiscard]] double progress() const override;
  /// Returns the best solution so far, checked by the replay.
  [[nodiscard]] const Solution& solution() const;
  /// Returns a number that rises whenever `solution` changes.
  [[nodiscard]] int revision() const { return findings().revision(); }
  /// Returns what the phase of the last round has found so far. The caller adds up the work of its rounds.
  [[nodiscard]] PhaseReport report() const;

  /// Returns the findings, which are made on first use since twins have no need of them.
  [[nodiscard]] Findings& findings() const;

 private:
  Request request_;
  std::vector<Stage> stages_;
  std::uint32_t stage_ = 0;
  std::int64_t round_size_ = 0;
  mutable std::optional<Findings> findings_;
  mutable Solution solution_;
  mutable int concluded_revision_ = -1;
};

}  // namespace remat::search
