#include "search/proof/exact.hpp"

#include <gtest/gtest.h>

#include "proof/cases.hpp"
#include "proof/exhaustive.hpp"
#include "remat/generate.hpp"
#include "search/proof/bit_set.hpp"
#include "search/proof/memory_bound.hpp"
#include "search/proof/time_bound.hpp"
#include "support/graphs.hpp"

namespace remat::search {
namespace {

using testing::Case;
using testing::kPlenty;

Knowledge least_time(const Problem& problem, std::int64_t steps = kPlenty) {
  WorkLimit work(steps);
  return search_exactly(testing::request_for(problem), {}, work);
}

Knowledge least_peak(Problem problem) {
  WorkLimit work(kPlenty);
  problem.budget = kMaxValue;
  return search_exactly(testing::request_for(problem, Goal::kLeastPeak), {}, work);
}

std::pair<Time, Bytes> replayed(const Problem& problem, const Plan& plan) {
  const Replay checked = replay(problem, plan);
  EXPECT_FALSE(checked.violation) << checked.violation->message;
  return {checked.time, checked.peak};
}

TEST(Exact, SettlesTheWorkedExamples) {
  EXPECT_EQ(least_time(testing::worked1()).best.value().score, (Score{31, 350}));
  EXPECT_EQ(least_time(testing::worked2()).best.value().score, (Score{95, 350}));
}

TEST(Exact, AgreesWithExhaustiveSearchOnTimeAndPeak) {
  int recomputing = 0;
  int infeasible = 0;
  for (const Case& test : testing::random_cases()) {
    SCOPED_TRACE(test.seed);
    const Knowledge known = least_time(test.problem);
    ASSERT_EQ(known.best.has_value(), test.best.has_value());
    ASSERT_LE(known.memory_bound, test.least_memory);
    if (!test.best) {
      ASSERT_GT(known.memory_bound, test.problem.budget);
      ++infeasible;
      continue;
    }
    ASSERT_TRUE(known.settled);
    ASSERT_EQ(replayed(test.problem, known.best->plan), *test.best);
    ASSERT_EQ(known.time_bound, test.best->first);
    recomputing += known.time_bound > make_instance(test.problem).total_time();
  }
  EXPECT_GT(recomputing, testing::case_count() / 5);
  EXPECT_GT(infeasible, testing::case_count() / 10);
}

TEST(Exact, AgreesWithExhaustiveSearchOnLeastMemory) {
  for (const Case& test : testing::random_cases()) {
    SCOPED_TRACE(test.seed);
    Problem tightest = test.problem;
    tightest.budget = test.least_memory;
    const Knowledge known = least_peak(tightest);
    ASSERT_TRUE(known.settled);
    ASSERT_EQ(known.memory_bound, test.least_memory);
    ASSERT_EQ(replayed(tightest, known.best->plan), testing::exhaustive_best(tightest));
  }
}

// Too large for the exhaustive search, but the numbering steers every tie and table, and the bounds come
// from other arguments.
TEST(Exact, IgnoresNumberingAndRespectsTheBoundsOnLargerGraphs) {
  for (int seed = 0; seed < testing::case_count() / 5; ++seed) {
    SCOPED_TRACE(seed);
    Problem problem = testing::random_problem(seed, 14 + seed % 8);
    if (!is_exact_reduction(problem.graph)) continue;
    const Instance instance = make_instance(problem);
    const Bytes resident = problem.graph.resident();
    const Order plain = file_order(instance);
    WorkLimit work(kPlenty);
    const Knowledge least = least_peak(problem);
    ASSERT_EQ(replayed(problem, least.best->plan).second, least.memory_bound);
    ASSERT_LE(cut_bound(instance, Plans::kAll, plain, {}, work).bytes + resident, least.memory_bound);
    problem.budget = (3 * least.memory_bound + evaluate(instance, plain).peak + resident) / 4;
    const Knowledge known = least_time(problem);
    ASSERT_TRUE(known.settled);
    ASSERT_EQ(least_time(generate::shuffle(problem, seed)).best.value().score, known.best->score);
    ASSERT_LE(recomputation_bound(instance, problem.budget - resident, plain, work), known.best->score.time);
  }
}

TEST(Exact, SplitsALongGraphAtItsNarrowCuts) {
  // Each block is a training chain that must recompute, and only its result goes on to the next.
  const auto blocks = [](int count) {
    std::vector<testing::Row> rows;
    for (int op = 0; op < 12 * count; ++op) {
      rows.emplace_back();
      if (op > 0) rows.back().inputs.push_back(op - 1);
      if (op % 12 >= 6) rows.back().inputs.push_back(op / 12 * 12 + 11 - op % 12);
    }
    return Problem{.graph = testing::graph_of(rows), .budget = 4};
  };
  const Time one = testing::exhaustive_best(blocks(1)).value().first;
  const Time each_further = least_time(blocks(2)).best.value().score.time - one;
  const Knowledge known = least_time(blocks(40), 50'000'000);
  ASSERT_TRUE(known.settled);
  EXPECT_GT(each_further, 12);
  EXPECT_EQ(known.best->score.time, one + 39 * each_further);
}

TEST(Exact, RaisesTheBoundWhenItCannotFinish) {
  const Problem problem = generate::make("resnet", 2);
  const Knowledge known = least_time(problem, 12'000'000);
  EXPECT_FALSE(known.settled);
  EXPECT_GT(known.time_bound, make_instance(problem).total_time());
}

TEST(Exact, LeavesALargeInstanceAlone) {
  const Knowledge known = least_time({.graph = testing::training_chain(BitSet::kCapacity / 2 + 1)});
  EXPECT_FALSE(known.best || known.settled);
  EXPECT_TRUE(least_time({.graph = testing::training_chain(BitSet::kCapacity / 2)}).settled);
}

TEST(Exact, ClaimsNothingFalseWhenCutShort) {
  int unfinished = 0;
  for (const Case& test : testing::random_cases()) {
    SCOPED_TRACE(test.seed);
    const Knowledge known = least_time(test.problem, Random(test.seed).below(8000));
    ASSERT_LE(known.memory_bound, test.least_memory);
    if (!known.best) continue;
    ASSERT_LE(known.time_bound, test.best.value().first);
    const auto score = replayed(test.problem, known.best->plan);
    ASSERT_TRUE(known.settled ? score == test.best : score >= test.best);
    unfinished += !known.settled;
  }
  EXPECT_GT(unfinished, 0);
}

}  // namespace
}  // namespace remat::search
