#include "partition/split_search.hpp"

#include <algorithm>

#include "graph/sort.hpp"
#include "partition/bound.hpp"
#include "partition/cutter.hpp"
#include "partition/exact.hpp"
#include "partition/refiner.hpp"

namespace remat::stages {
namespace {

constexpr std::int32_t kElite = 4;
constexpr std::int32_t kMutants = 3;
constexpr std::int32_t kChildren = 9;
constexpr std::int32_t kPolishers = 4;
constexpr std::int32_t kPolishRounds = 3;
/// Every number of stages up to here is on the curve, and beyond it they thin out.
constexpr std::int32_t kDenseCurve = 16;

// These limits apply at normal effort. Work is counted in edges visited.
constexpr std::int64_t kBreedingWork = 140'000'000;
constexpr std::int64_t kMostGenerations = 50;
constexpr std::int64_t kPolishWork = 8'000'000;
constexpr std::int64_t kTraceWork = 400'000;
constexpr std::int64_t kExactWork = 300'000'000;
constexpr std::int64_t kBoundWork = 40'000'000;
/// Ordering and cutting one member takes about this many passes over the graph.
constexpr std::int64_t kPassesPerMember = 25;
constexpr double kTolerance = 1e-4;

std::int32_t stages_used(const Split& split) {
  return split.stage_of.empty() ? 1 : std::ranges::max(split.stage_of) + 1;
}

}  // namespace

SplitSearch::SplitSearch(const Model& model, std::int32_t stages, const SearchOptions& options)
    : model_(model),
      stages_(stages),
      options_(options),
      random_(options.seed),
      member_work_(std::min(200 * model.extent(), 60'000 + 5 * model.extent())),
      generations_(std::clamp<std::int64_t>(
          scale_work(options.effort, kBreedingWork) /
              ((kMutants + kChildren) * (member_work_ + kPassesPerMember * model.extent() + 1)),
          1, scale_work(options.effort, kMostGenerations))),
      best_{Assignment(model.count()), model.total_time} {}

SplitSearch::Task SplitSearch::member_task(Origin origin) {
  return {Kind::kMember, origin, stages_, random_.next(), member_work_, kTolerance};
}

std::vector<Message> SplitSearch::seed() {
  std::vector<Message> tasks{pack(Task{Kind::kExact}), pack(Task{Kind::kBound})};
  for (int origin = 0; origin < kOriginCount; ++origin) {
    Task task = member_task(static_cast<Origin>(origin));
    task.tolerance = 0;
    tasks.push_back(pack(task, Keys{}, Keys{}));
  }
  return tasks;
}

std::vector<Message> SplitSearch::breed() {
  const auto size = static_cast<std::int32_t>(population_.size());
  std::vector<Message> tasks;
  for (const Origin origin : {Origin::kGrownForwards, Origin::kGrownBackwards, Origin::kRandom}) {
    tasks.push_back(pack(member_task(origin), Keys{}, Keys{}));
  }
  for (std::int32_t child = 0; child < kChildren; ++child) {
    const Member& elite = population_[random_.below(std::min(kElite, size))];
    const Member& other = population_[random_.between(std::min(kElite, size - 1), size - 1)];
    const Keys keys = crossover(elite.keys, other.keys, random_);
    tasks.push_back(pack(member_task(), keys, Keys{}));
  }
  population_.resize(std::min(kElite, size));
  return tasks;
}

std::vector<Message> SplitSearch::polish() {
  std::vector<Message> tasks;
  for (std::int32_t i = 0; i < kPolishers; ++i) {
    Task task = member_task();
    task.work = std::min(kPolishWork, 1000 * model_.extent()) / (options_.effort == Effort::kQuick ? 10 : 1);
    task.tolerance = 0;
    tasks.push_back(pack(task, population_.front().keys, Keys{}));
  }
  return tasks;
}

/// The curve goes from 1 to twice the stages asked for, so that it shows whether more would help.
std::vector<std::int32_t> SplitSearch::curve_stages() const {
  const std::int32_t last = std::max(1, std::min(std::max(2 * stages_, kDenseCurve / 2), model_.count()));
  std::vector<std::int32_t> counts{stages_, last};
  for (std::int32_t count = 1; count < last; count += count < kDenseCurve ? 1 : count / 4)
    counts.push_back(count);
  return sorted_distinct(std::move(counts));
}

std::vector<Message> SplitSearch::curve_round() {
  std::vector<Message> tasks;
  for (const std::int32_t count : curve_stages()) {
    // The best order suits its own number of stages, so a fresh one competes with it.
    Task task = member_task(count % 2 == 0 ? Origin::kGrownForwards : Origin::kGrownBackwards);
    task.stages = count;
    task.work += std::min(kTraceWork, 4 * member_work_);
    task.tolerance = 10 * kTolerance;
    tasks.push_back(pack(task, Keys{}, population_.front().keys));
  }
  return tasks;
}

std::vector<Message> SplitSearch::next_round() {
  switch (round_kind_) {
    case RoundKind::kSeeding:
      return seed();
    case RoundKind::kBreeding:
      return breed();
    case RoundKind::kPolishing:
      return polish();
    case RoundKind::kCurve:
      return curve_round();
    case RoundKind::kDone:
      break;
  }
  return {};
}

Message SplitSearch::run(const Message& message, Stop stop) const {
  Task task;
  unpack(message, task);
  if (task.kind == Kind::kBound) {
    return pack(task, bottleneck_bound(model_, stages_, scale_work(options_.effort, kBoundWork)));
  }
  if (task.kind == Kind::kExact) {
    const ExactAnswer answer =
        solve_exactly(model_, stages_, curve_stages().back(), scale_work(options_.effort, kExactWork), stop)
            .value_or(ExactAnswer{});
    return pack(task, answer.bottlenecks, answer.split.stage_of);
  }
  std::vector<Keys> candidates(2);
  unpack(message, task, candidates[0], candidates[1]);
  return run_member(task, candidates, stop);
}

/// Takes the first candidate, or fresh keys if it is empty, or the second if there is one and it cuts better.
Message SplitSearch::run_member(const Task& task, const std::vector<Keys>& candidates, Stop stop) const {
  Random random(task.seed);
  Order order =
      order_by(model_, candidates[0].empty() ? fresh_keys(model_, task.origin, random) : candidates[0]);
  const auto cut = [&](const Order& to_cut) {
    return Cutter(model_, to_cut).best_cut(task.stages, task.tolerance);
  };
  Split split = cut(order);
  if (!candidates[1].empty()) {
    Order rival = order_by(model_, candidates[1]);
    if (Split rival_split = cut(rival); rival_split.bottleneck <= split.bottleneck) {
      order = std::move(rival);
      split = std::move(rival_split);
    }
  }
  Split refined = refine(model_, split, task.stages, task.work, random, stop);
  if (refined.bottleneck < split.bottleneck) {
    order = grouped_by_stage(std::move(order), refined.stage_of);
    split = cut(order);
    if (refined.bottleneck < split.bottleneck) split = std::move(refined);
  }
  return pack(task, split.bottleneck, split.stage_of, keys_of(order));
}

void SplitSearch::offer(Split split) {
  if (split.bottleneck > best_.bottleneck) return;
  if (split.bottleneck == best_.bottleneck && stages_used(split) >= stages_used(best_)) return;
  best_ = std::move(split);
  last_gain_ = round_;
  ++revision_;
}

void SplitSearch::absorb_exact(const Message& result) {
  Task task;
  std::vector<Cost> bottlenecks;
  Assignment stage_of;
  unpack(result, task, bottlenecks, stage_of);
  if (bottlenecks.empty()) return;
  bound_ = bottlenecks[stages_ - 1];
  offer({std::move(stage_of), bound_});
  for (const std::int32_t count : curve_stages()) curve_.push_back({count, bottlenecks[count - 1]});
}

void SplitSearch::absorb_member(const Message& result) {
  Task task;
  Split split;
  Keys keys;
  unpack(result, task, split.bottleneck, split.stage_of, keys);
  if (round_kind_ == RoundKind::kCurve) curve_.push_back({task.stages, split.bottleneck});
  if (task.stages > stages_) return;
  // A newcomer displaces its equal, which keeps the population varied and lets it drift along plateaus.
  const auto place = std::ranges::lower_bound(population_, split.bottleneck, {}, &Member::bottleneck);
  if (place != population_.end() && place->bottleneck == split.bottleneck) {
    place->keys = std::move(keys);
  } else {
    population_.insert(place, {std::move(keys), split.bottleneck});
  }
  offer(std::move(split));
}

void SplitSearch::absorb(const std::vector<Message>& results) {
  ++round_;
  for (const Message& result : results) {
    Task task;
    unpack(result, task);
    if (task.kind == Kind::kMember) absorb_member(result);
    if (task.kind == Kind::kExact) absorb_exact(result);
    if (task.kind == Kind::kBound) {
      Cost bound = 0;
      unpack(result, task, bound);
      bound_ = std::max(bound_, bound);
      ++revision_;
    }
  }
  choose_next_round();
}

void SplitSearch::choose_next_round() {
  const RoundKind before = round_kind_;
  const bool polished = round_kind_ != RoundKind::kSeeding && round_kind_ != RoundKind::kBreeding &&
                        round_ >= kPolishRounds * (options_.effort == Effort::kThorough ? 10 : 1);
  if (!curve_.empty()) {
    finish_curve();
    round_kind_ = RoundKind::kDone;
  } else if (best_.bottleneck <= bound_ || polished) {
    round_kind_ = RoundKind::kCurve;
  } else if (round_kind_ == RoundKind::kSeeding) {
    round_kind_ = RoundKind::kBreeding;
  } else if (round_kind_ == RoundKind::kBreeding) {
    const bool stale = round_ - last_gain_ > scale_work(options_.effort, kMostGenerations) / 2;
    if (round_ == generations_ || stale) round_kind_ = RoundKind::kPolishing;
  }
  if (round_kind_ != before) round_ = last_gain_ = 0;
}

void SplitSearch::finish_curve() {
  const std::int32_t used = stages_used(best_);
  Cost least = model_.total_time;
  for (Point& point : curve_) {
    least = std::min({least, point.bottleneck, point.stages >= used ? best_.bottleneck : least});
    point.bottleneck = least;
  }
  ++revision_;
}

double SplitSearch::progress() const {
  switch (round_kind_) {
    case RoundKind::kSeeding:
      return 0;
    case RoundKind::kBreeding:
      return 0.1 + 0.5 * static_cast<double>(round_) / static_cast<double>(generations_);
    case RoundKind::kPolishing:
      return 0.6 + 0.25 * static_cast<double>(round_) / static_cast<double>(round_ + kPolishRounds);
    case RoundKind::kCurve:
      return 0.85;
    case RoundKind::kDone:
      break;
  }
  return 1;
}

}  // namespace remat::stages
