#include "search/order/untangle.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <ranges>
#include <span>
#include <utility>

#include "graph/portable_math.hpp"
#include "graph/random.hpp"
#include "search/evaluate.hpp"

namespace remat::search {
namespace {

/// A branch takes along what hangs on it in this share of the moves.
constexpr double kFollowShare = 0.7;
/// A kick moves at least this share of the runs, and may add to the sum a share drawn from this range.
constexpr double kLeastKickShare = 0.02;
constexpr double kLeastKickTolerance = 0.01;
constexpr double kMostKickTolerance = 0.5;

/// Descends on the sum over steps of a power of memory. A move splits a range of steps into a branch and the
/// rest, and puts one wholly before the other.
class Untangler {
 public:
  Untangler(const Instance& runs, const UntangleSettings& settings)
      : runs_(runs),
        settings_(settings),
        random_(settings.seed),
        first_(settings.pins.head),
        last_(runs.count() - settings.pins.tail),
        order_(file_order(runs)),
        step_of_(order_),
        last_read_(runs.value_count()),
        profile_(memory_profile(runs, order_)),
        allowed_peak_(std::max(settings.allowed_peak, std::ranges::max(profile_.memory))),
        scale_(1 / static_cast<double>(std::ranges::max(profile_.memory) + 1)),
        in_branch_(runs.count()),
        met_(runs.value_count()) {
    for (Op run = 0; run < runs.count(); ++run) {
      for (const Value value : runs.reads[run]) last_read_[value] = run;
    }
    emphasis_.assign(runs.count(), 1);
    for (Op run = 0; run < runs.count() && settings.favours_large_steps; ++run) {
      auto need = static_cast<double>(runs.step_mem[run]);
      for (const Value value : runs.reads[run]) need += static_cast<double>(runs.size[value]);
      emphasis_[run] = need * need * need;
    }
  }

  Order run() && {
    if (last_ - first_ < 2) return std::move(order_);
    const auto scales = static_cast<std::int32_t>(std::bit_width(static_cast<std::uint32_t>(last_ - first_)));
    while (work_ < settings_.work) {
      if (propose(2 << random_.below(scales)) > 0 && is_within(0)) adopt();
    }
    double total = 0;
    for (std::int32_t step = 0; step < runs_.count(); ++step)
      total += weight(order_[step], profile_.memory[step]);
    const double tolerance = total * geometric_blend(kLeastKickTolerance, kMostKickTolerance, random_.unit());
    allowed_peak_ = kMaxValue;
    for (std::int32_t kicks = 0; kicks < settings_.kicks && work_ < 2 * settings_.work;) {
      // Most of these ranges reach both ends, so the branch goes as far as it can.
      if (propose(3 * (last_ - first_)) < kLeastKickShare * (last_ - first_) || !is_within(tolerance))
        continue;
      adopt();
      ++kicks;
    }
    return std::move(order_);
  }

 private:
  /// Makes a trial order for a range around a random step. Returns how many runs cross the border
  /// between its two parts.
  std::int32_t propose(std::int32_t reach) {
    const std::int32_t centre = random_.between(first_, last_ - 1);
    begin_ = std::max(first_, centre - random_.below(reach));
    end_ = std::min(last_, centre + 1 + random_.below(reach));
    ++move_;
    work_ += 20;
    const bool to_front = random_.chance(0.5);
    const std::span<const Op> range(order_.data() + begin_, end_ - begin_);
    if (to_front) {
      mark_branch(order_[centre], range, runs_.inputs);
    } else {
      mark_branch(order_[centre], std::views::reverse(range), runs_.readers);
    }
    trial_.clear();
    const auto goes_first = [&](Op run) { return in_branch(run) == to_front; };
    std::ranges::copy_if(range, std::back_inserter(trial_), goes_first);
    const auto overtaken = std::ranges::count_if(range.first(trial_.size()), std::not_fn(goes_first));
    std::ranges::copy_if(range, std::back_inserter(trial_), std::not_fn(goes_first));
    return static_cast<std::int32_t>(overtaken);
  }

  [[nodiscard]] bool in_branch(Op run) const { return in_branch_[run] == move_; }
  [[nodiscard]] bool in_range(Op run) const { return step_of_[run] >= begin_ && step_of_[run] < end_; }

  /// Marks the seed and all that it needs in the range. Mostly it also marks what hangs on those alone, such
  /// as weight gradients, which would otherwise be left holding the branch's results. For a move to the back,
  /// the range comes reversed and `needs` are the readers.
  template <typename Range>
  void mark_branch(Op seed, const Range& range, const Adjacency& needs) {
    const auto mark_needs = [&] {
      for (const Op run : std::views::reverse(range)) {
        if (!in_branch(run)) continue;
        for (const Op needed : needs[run]) in_branch_[needed] = in_range(needed) ? move_ : 0;
        work_ += static_cast<std::int64_t>(needs[run].size());
      }
      work_ += 2 * (end_ - begin_);
    };
    in_branch_[seed] = move_;
    mark_needs();
    if (!random_.chance(kFollowShare)) return;
    for (const Op run : range) {
      const auto is_available = [&](Op needed) {
        return in_branch(needed) || !in_range(needed) || needs[needed].empty();
      };
      if (std::ranges::any_of(needs[run], [&](Op needed) { return in_branch(needed); }) &&
          std::ranges::all_of(needs[run], is_available)) {
        in_branch_[run] = move_;
      }
      work_ += 1 + static_cast<std::int64_t>(needs[run].size());
    }
    mark_needs();
  }

  [[nodiscard]] double weight(Op run, Bytes memory) const {
    double value = static_cast<double>(memory) * scale_;
    for (std::int32_t power = 1; power < settings_.power; power *= 2) value *= value;
    return value * emphasis_[run];
  }

  /// Returns whether the trial keeps to the allowed peak and adds less than `tolerance` to the sum.
  bool is_within(double tolerance) {
    const auto kill = [&](Value value) { return !runs_.users[value].empty(); };
    const auto revive = [&](Value value) {
      return last_read_[value] < end_ && std::exchange(met_[value], move_) != move_;
    };
    Bytes live = profile_.live[end_];
    trial_profile_.live.resize(trial_.size());
    trial_profile_.memory.resize(trial_.size());
    double change = 0;
    for (std::size_t i = trial_.size(); i-- > 0;) {
      const Op run = trial_[i];
      const Bytes memory = trial_profile_.memory[i] = step_back(runs_, run, live, kill, revive);
      trial_profile_.live[i] = live;
      if (memory > allowed_peak_) return false;
      change += weight(run, memory) - weight(run, profile_.memory[step_of_[run]]);
      work_ += 2 + std::ssize(runs_.reads[run]);
    }
    return change < tolerance;
  }

  void adopt() {
    for (std::int32_t step = begin_; step < end_; ++step) {
      const Op run = order_[step] = trial_[step - begin_];
      step_of_[run] = step;
      profile_.live[step] = trial_profile_.live[step - begin_];
      profile_.memory[step] = trial_profile_.memory[step - begin_];
      for (const Value value : runs_.reads[run]) {
        if (last_read_[value] < end_) last_read_[value] = step;
      }
    }
  }

  const Instance& runs_;
  UntangleSettings settings_;
  Random random_;
  std::int32_t first_;
  std::int32_t last_;
  Order order_;
  std::vector<std::int32_t> step_of_;
  std::vector<std::int32_t> last_read_;
  Profile profile_;
  Bytes allowed_peak_;
  double scale_;
  /// Weighs how much memory matters at each run.
  std::vector<double> emphasis_;
  /// These hold the number of the last move for which they were true.
  std::vector<std::int32_t> in_branch_;
  std::vector<std::int32_t> met_;
  std::int32_t move_ = 0;
  std::int32_t begin_ = 0;
  std::int32_t end_ = 0;
  Order trial_;
  Profile trial_profile_;
  std::int64_t work_ = 0;
};

}  // namespace

Order untangle(const Instance& instance, const Order& order, const UntangleSettings& settings) {
  if (order.empty()) return order;
  const Instance runs = unroll(instance, order);
  // Where two runs of one operator swap places, readers get the later copy, which is never worse.
  Order result = origins(runs, Untangler(runs, settings).run());
  drop_needless_runs(instance, result);
  return result;
}

}  // namespace remat::search
