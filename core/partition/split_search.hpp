#pragma once

#include <optional>
#include <vector>

#include "job/job.hpp"
#include "partition/orders.hpp"

namespace remat::stages {

/// Searches for the least bottleneck without a stage budget, by a biased random-key genetic algorithm over
/// orders, whose members are cut exactly and then annealed. It ends by finding the bottleneck for other
/// numbers of stages.
class SplitSearch final : public Job {
 public:
  struct Point {
    std::int32_t stages = 0;
    Cost bottleneck = 0;
  };

  /// The model must outlive the search.
  SplitSearch(const Model& model, std::int32_t stages, const SearchOptions& options);

  std::vector<Message> next_round() override;
  [[nodiscard]] Message run(const Message& message, Stop stop) const override;
  void absorb(const std::vector<Message>& results) override;
  [[nodiscard]] double progress() const override;

  /// Returns the best split so far, which has one stage until a round has found better.
  [[nodiscard]] const Split& best() const { return best_; }
  [[nodiscard]] Cost bound() const { return bound_; }
  [[nodiscard]] const std::vector<Point>& curve() const { return curve_; }
  /// Returns a number that rises whenever one of those three changes.
  [[nodiscard]] int revision() const { return revision_; }

 private:
  enum class RoundKind : std::uint8_t { kSeeding, kBreeding, kPolishing, kCurve, kDone };
  enum class Kind : std::uint8_t { kExact, kBound, kMember };
  struct Task {
    Kind kind = Kind::kMember;
    /// The keys come from here if the task brings none.
    Origin origin = Origin::kRandom;
    std::int32_t stages = 0;
    std::uint64_t seed = 0;
    std::int64_t work = 0;
    /// A cut may miss the best for its order by this share.
    double tolerance = 0;
  };
  struct Member {
    Keys keys;
    Cost bottleneck = 0;
  };

  [[nodiscard]] Task member_task(Origin origin = Origin::kRandom);
  [[nodiscard]] std::vector<Message> seed();
  [[nodiscard]] std::vector<Message> breed();
  [[nodiscard]] std::vector<Message> polish();
  [[nodiscard]] std::vector<Message> curve_round();
  [[nodiscard]] std::vector<std::int32_t> curve_stages() const;
  [[nodiscard]] Message run_member(const Task& task, const std::vector<Keys>& candidates, Stop stop) const;
  void absorb_exact(const Message& result);
  void absorb_member(const Message& result);
  void offer(Split split);
  void choose_next_round();
  void finish_curve();

  const Model& model_;
  std::int32_t stages_;
  SearchOptions options_;
  Random random_;
  /// Annealing one member gets this much work.
  std::int64_t member_work_;
  std::int64_t generations_;

  RoundKind round_kind_ = RoundKind::kSeeding;
  /// These count the rounds of the current kind, and name the one that last improved the best.
  std::int64_t round_ = 0;
  std::int64_t last_gain_ = 0;
  /// The best member comes first.
  std::vector<Member> population_;
  Split best_;
  Cost bound_ = 0;
  std::vector<Point> curve_;
  int revision_ = 0;
};

}  // namespace remat::stages
