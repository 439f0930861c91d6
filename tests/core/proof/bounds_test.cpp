#include <gtest/gtest.h>

#include <algorithm>

#include "proof/cases.hpp"
#include "proof/exhaustive.hpp"
#include "search/evaluate.hpp"
#include "search/proof/binomial_bound.hpp"
#include "search/proof/memory_bound.hpp"
#include "search/proof/relaxation.hpp"
#include "search/proof/time_bound.hpp"
#include "support/graphs.hpp"

namespace remat::search {
namespace {

using testing::Case;
using testing::kPlenty;
using testing::Row;

/// Mostly plenty, and otherwise so little that the work is cut off at an arbitrary point.
WorkLimit some_work(std::uint64_t seed) {
  return WorkLimit(seed % 4 == 0 ? Random(seed).below(3000) : kPlenty);
}

Time time_bound(const Problem& problem, WorkLimit work = WorkLimit(20'000'000)) {
  const Request request = testing::request_for(problem);
  const Relaxation relaxed(request);
  return recomputation_bound(relaxed.instance(), request.room(), file_order(relaxed.instance()), work);
}

MemoryBound step(const Problem& problem) {
  const Request request = testing::request_for(problem);
  const Relaxation relaxed(request);
  return relaxed.in_graph_terms(largest_step(relaxed.instance()));
}

MemoryBound cut(const Problem& problem, Plans plans, WorkLimit work = WorkLimit(kPlenty)) {
  const Request request = testing::request_for(problem);
  const Relaxation relaxed(request);
  return relaxed.in_graph_terms(
      cut_bound(relaxed.instance(), plans, file_order(relaxed.instance()), {}, work));
}

MemoryBound nearby(const Problem& problem, WorkLimit work = WorkLimit(kPlenty)) {
  const Request request = testing::request_for(problem);
  const Relaxation relaxed(request);
  return relaxed.in_graph_terms(
      neighbourhood_bound(relaxed.instance(), file_order(relaxed.instance()), {}, work));
}

TEST(TimeBound, NeverExceedsTheOptimum) {
  int raised = 0;
  for (const Case& test : testing::random_cases()) {
    if (!test.best) continue;
    const Time bound = time_bound(test.problem, some_work(test.seed));
    ASSERT_LE(bound, test.best->first) << test.seed;
    raised += bound > make_instance(test.problem).total_time();
  }
  EXPECT_GT(raised, testing::case_count() / 8);
}

TEST(TimeBound, ChargesWhatCannotBeHeldAtTheTurn) {
  // The second backward step holds its own 3 results and 57 of the 998 that are still to be read.
  EXPECT_EQ(time_bound({.graph = testing::training_chain(1000), .budget = 60}), 2000 + 998 - 57);
}

TEST(TimeBound, SeesTheWholeGraphWithNoWorkToSpend) {
  const Problem problem{.graph = testing::training_chain(1000), .budget = 60};
  EXPECT_EQ(time_bound(problem, WorkLimit(0)), time_bound(problem));
  EXPECT_EQ(cut(problem, Plans::kFastest, WorkLimit(0)).bytes, 1001);
}

TEST(TimeBound, ChargesTheAncestorsOfWhatIsDropped) {
  // B cannot be held while D runs, and nor can A, from which it is made.
  const Graph graph =
      testing::graph_of({{{}, 0, 50, 700}, {{0}, 0, 50, 30}, {{1}}, {{2}, 99}, {{1, 3}, 0, 0}});
  EXPECT_EQ(time_bound({.graph = graph, .budget = 101}), 733 + 730);
}

TEST(TimeBound, AddsUpSeparatePlaces) {
  std::vector<Row> rows(1);
  for (int block = 0; block < 300; ++block) {
    const auto last = static_cast<OpId>(rows.size()) - 1;
    rows.insert(rows.end(), {{{}, 0, 10, 7}, {{last, last + 1}}, {{last + 2}, 10}, {{last + 1, last + 3}}});
  }
  EXPECT_EQ(time_bound({.graph = testing::graph_of(rows), .budget = 12}), 1 + 300 * (10 + 7));
}

TEST(TimeBound, StaysExactNearTheLargestValues) {
  constexpr std::int64_t kHuge = kMaxValue / 8;
  const Graph graph =
      testing::graph_of({{{}, 0, kHuge, kHuge}, {{0}, 0, 0}, {{1}, kHuge, 0}, {{0, 2}, 0, 0}});
  const Time bound = time_bound({.graph = graph, .budget = kHuge});
  EXPECT_LE(bound, 2 * kHuge + 3);
  EXPECT_GT(bound, 2 * kHuge - kHuge / 1000);
}

TEST(BinomialBound, IsTheOptimumOfAChainOfLikeSteps) {
  for (const MemoryRule rule : {MemoryRule::kAdditive, MemoryRule::kOverlap}) {
    for (int layers = 2; layers <= 7; ++layers) {
      for (Bytes budget = 3; budget <= 6; ++budget) {
        const Problem problem{.graph = testing::training_chain(layers), .budget = budget, .rule = rule};
        EXPECT_EQ(binomial_bound(make_instance(problem), budget),
                  testing::exhaustive_best(problem).value().first)
            << layers << " layers in " << budget;
      }
    }
  }
}

TEST(BinomialBound, NeverExceedsTheOptimumOfAnyChain) {
  int raised = 0;
  for (int seed = 0; seed < testing::case_count() / 5; ++seed) {
    Random random(seed);
    GraphBuilder builder;
    const Graph chain = testing::training_chain(random.between(4, 6));
    for (OpIndex index = 0; index < chain.size(); ++index) {
      Operator op = chain.describe(index);
      op.output_mem = random.chance(0.8) ? 4 : random.between(3, 5);
      op.time_cost = random.between(2, 3);
      if (index > 0 && random.chance(0.2)) op.marks.inplace = op.inputs.back();
      builder.add(op);
    }
    const Problem problem{builder.build(), random.between(10, 18),
                          seed % 2 == 0 ? MemoryRule::kAdditive : MemoryRule::kOverlap};
    const auto best = testing::exhaustive_best(problem);
    if (!best) continue;
    const Instance instance = make_instance(problem);
    ASSERT_LE(binomial_bound(instance, problem.budget), best->first) << seed;
    raised += binomial_bound(instance, problem.budget) > instance.total_time();
  }
  EXPECT_GT(raised, testing::case_count() / 50);
}

TEST(MemoryBound, NamesTheBaseThatAViewKeeps) {
  GraphBuilder builder;
  builder.add({.id = 0, .name = "norm", .results = {4, 100}});
  builder.add({.id = 1, .name = "flat", .inputs = {{0, 1}}, .marks = {.identity = ResultRef(0, 1)}});
  builder.add({.id = 2, .name = "out", .inputs = {1}, .output_mem = 10});
  const MemoryBound bound = step({.graph = builder.build({.resident = 1000})});
  EXPECT_EQ(bound.bytes, 1110);
  EXPECT_EQ(bound.op, 2);
  EXPECT_EQ(bound.held, std::vector<ResultIndex>{1});
}

TEST(MemoryBound, NeverExceedsTheLeastMemory) {
  int raised_by_cut = 0;
  int raised_by_search = 0;
  for (const Case& test : testing::random_cases()) {
    SCOPED_TRACE(test.seed);
    const Bytes by_step = step(test.problem).bytes;
    const Bytes by_cut = cut(test.problem, Plans::kAll, some_work(test.seed)).bytes;
    const Bytes by_search = nearby(test.problem, some_work(test.seed)).bytes;
    ASSERT_LE(std::max({by_step, by_cut, by_search}), test.least_memory);
    raised_by_cut += by_cut > by_step;
    raised_by_search += by_search > by_step;
  }
  EXPECT_GT(raised_by_cut, testing::case_count() / 20);
  EXPECT_GT(raised_by_search, testing::case_count() / 20);
}

TEST(MemoryBound, ForTheFastestPlansNeverExceedsTheirPeak) {
  int tight = 0;
  for (const Case& test : testing::random_cases()) {
    Problem roomy = test.problem;
    roomy.budget = file_order_peak(roomy.graph, roomy.rule);
    const Bytes least = testing::exhaustive_best(roomy).value().second;
    const Bytes bound = cut(roomy, Plans::kFastest, some_work(test.seed)).bytes;
    ASSERT_LE(bound, least) << test.seed;
    tight += bound == least;
  }
  EXPECT_GT(tight, testing::case_count() / 2);
}

TEST(MemoryBound, NamesTheLargestStepAndItsInputs) {
  const Problem problem = testing::worked1();
  const MemoryBound bound = step(problem);
  EXPECT_EQ(bound.bytes, 350);
  EXPECT_EQ(bound.op, 3);
  EXPECT_EQ(bound.held, (std::vector<OpIndex>{0, 1, 2}));
}

TEST(MemoryBound, BlamesAnUnreadResultOnItsOperator) {
  const MemoryBound bound =
      step({.graph = testing::graph_of({{{}, 1, 2}, {{}, 1, 90}}), .rule = MemoryRule::kOverlap});
  EXPECT_EQ(bound.bytes, 90);
  EXPECT_EQ(bound.op, 1);
}

TEST(MemoryBound, NamesTheCutThatCannotBeRecomputed) {
  const MemoryBound bound = cut({.graph = testing::training_chain(5000), .recompute = false}, Plans::kAll);
  EXPECT_EQ(bound.bytes, 5001);
  EXPECT_EQ(bound.op, 5000);
  EXPECT_EQ(bound.held.size(), 5000);
}

TEST(MemoryBound, SeesThatOneInputWaitsWhileAnotherIsMade) {
  const Problem problem{.graph = testing::graph_of({{{}, 100, 10}, {{}, 100, 20}, {{0, 1}}})};
  EXPECT_EQ(step(problem).bytes, 120);
  EXPECT_EQ(nearby(problem).bytes, 130);
  EXPECT_EQ(nearby(problem).op, 2);
}

}  // namespace
}  // namespace remat::search
