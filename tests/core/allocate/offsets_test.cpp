#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "allocate/exact.hpp"
#include "allocate/first_fit.hpp"
#include "allocate/jobs.hpp"
#include "allocate/left_edge.hpp"
#include "allocate/min_conflicts.hpp"
#include "allocate/repair.hpp"
#include "allocate/validator.hpp"
#include "support/buffers.hpp"

namespace remat::testing {
namespace {

constexpr SearchOptions kQuick{.effort = Effort::kQuick};

Layout lay_out(std::span<const Buffer> buffers, const AllocateOptions& options = {}) {
  Layout layout = allocate(buffers, options, kQuick, {.threads = 1});
  EXPECT_EQ(layout_fault(buffers, layout, options.alignment), "");
  return layout;
}

/// Every moment holds 4 bytes, yet no arena of 4 exists.
std::vector<Buffer> fragmenting() {
  return buffers_of({{0, 1, 2}, {0, 2, 2}, {1, 3, 1}, {1, 4, 1}, {2, 3, 1}, {2, 4, 1}, {3, 5, 2}, {4, 5, 2}});
}

/// With few sizes and moments, so that ties, twins and tight sections are common.
std::vector<Buffer> tiny_case(std::uint64_t seed) {
  Random random(seed);
  const int alignments = random.below(3);
  std::vector<Lifetime> lifetimes(random.between(4, 8));
  for (Lifetime& lifetime : lifetimes) {
    lifetime.lower = random.below(5);
    lifetime.upper = lifetime.lower + random.between(1, 3);
    lifetime.size = random.between(1, 6);
    lifetime.alignment = alignments == 0 ? 1 : alignments == 1 ? 3 : random.between(1, 4);
  }
  return buffers_of(lifetimes);
}

std::vector<allocation::Part> parts_of(std::span<const Buffer> buffers) {
  std::vector<BufferIndex> members(buffers.size());
  std::iota(members.begin(), members.end(), 0);
  std::vector<Bytes> offsets(buffers.size());
  return allocation::split_into_parts(buffers, members, 1, offsets);
}

/// Judges a layout of items by the validator for buffers.
std::string packing_fault(const allocation::Packing& packing, std::vector<Bytes> offsets) {
  std::vector<Lifetime> lifetimes;
  for (const allocation::Item& item : packing.items) {
    if (offsets[lifetimes.size()] % item.alignment != 0) return "an item is misaligned";
    lifetimes.push_back({item.span.begin, item.span.end, item.size});
  }
  return overlap_fault(buffers_of(lifetimes), offsets);
}

/// The validator compares all pairs, so it gets a trace of lives up to 80 moments a stretch at a time.
std::string trace_fault(std::span<const Buffer> buffers, const allocation::Packing& packing,
                        std::span<const Bytes> offsets) {
  std::vector<Bytes> by_buffer(buffers.size());
  for (std::int32_t item = 0; item < packing.size(); ++item) by_buffer[packing.buffers[item]] = offsets[item];
  std::string fault;
  for (std::size_t first = 0; first + 160 <= buffers.size() && fault.empty(); first += 80)
    fault = overlap_fault(buffers.subspan(first, 160), std::span(by_buffer).subspan(first, 160));
  return fault;
}

TEST(Validator, CatchesOverlapsMisalignmentAndWrongFigures) {
  const auto buffers = buffers_of({{0, 2, 4}, {1, 3, 4, 2}});
  const auto judge = [&](Bytes offset, Bytes arena) {
    return layout_fault(buffers, {.offsets = {0, offset}, .arenas = {{0, arena, 8, 8}}});
  };
  EXPECT_EQ(judge(4, 8), "");
  EXPECT_EQ(judge(2, 6), "1 overlaps 0");
  EXPECT_EQ(judge(5, 9), "1 is misaligned");
  EXPECT_EQ(judge(4, 9), "the arena is not the highest end");
}

TEST(Offsets, ReusesAnAddressFromTheMomentOfUpper) {
  EXPECT_EQ(lay_out(buffers_of({{0, 2, 5}, {2, 4, 7}})).arena(), 7);
  EXPECT_EQ(lay_out(buffers_of({{0, 3, 5}, {2, 4, 7}})).arena(), 12);
}

TEST(Offsets, TakesNoBuffersEmptyBuffersAndEmptyLifetimes) {
  EXPECT_EQ(lay_out({}).arenas, std::vector<Arena>(1));
  EXPECT_EQ(lay_out(buffers_of({{0, 4, 0}, {0, 4, 3}, {2, 2, 2}, {-9, 1, 1}})).arena(), 4);
}

TEST(Offsets, LeavesThePaddingOfTheTopBufferOutOfTheArena) {
  const Layout layout = lay_out(buffers_of({{0, 1, 5}, {0, 1, 3}}), {.alignment = 4});
  EXPECT_EQ(layout.offsets, (std::vector<Bytes>{4, 0}));
  EXPECT_EQ(layout.arenas[0], (Arena{.size = 9, .lower_bound = 8, .proved_bound = 9}));
}

TEST(Offsets, KnowsTheAlignmentOfEachIndependentPart) {
  const auto buffers =
      buffers_of({{5, 7, 2, 3}, {4, 6, 3, 3}, {5, 8, 1, 3}, {5, 7, 6, 3}, {0, 2, 6, 4}, {1, 2, 1, 3}});
  EXPECT_EQ(lay_out(buffers).arenas[0], (Arena{.size = 13, .lower_bound = 12, .proved_bound = 13}));
}

TEST(Offsets, ProvesThatThePeakIsOutOfReach) {
  const Layout layout = lay_out(fragmenting(), {.capacity = 4});
  EXPECT_EQ(layout.arenas[0], (Arena{.size = 5, .lower_bound = 4, .proved_bound = 5}));
  EXPECT_FALSE(layout.fits(4));
  EXPECT_EQ(least_arena(fragmenting()), 5);
}

TEST(Offsets, FindsAndProvesTheLeastArenaOfTinyCases) {
  for (std::uint64_t seed = 0; seed < 400; ++seed) {
    const auto buffers = tiny_case(seed);
    const Arena arena = lay_out(buffers).arenas[0];
    ASSERT_EQ(arena.size, least_arena(buffers)) << seed;
    ASSERT_EQ(arena.proved_bound, arena.size) << seed;
  }
}

TEST(ExactSearch, NeverRefutesACapacityThatIsKnownToFit) {
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const int arena = 6 + static_cast<int>(seed % 20);
    auto buffers = seamless_buffers(seed, 16, arena);
    Random random(seed);
    std::erase_if(buffers, [&](const Buffer&) { return random.chance(0.08); });
    for (const auto& [packing, base] : parts_of(buffers)) {
      WorkLimit work(100'000'000);
      const auto found = allocation::search_exactly(packing, arena - base, random, work);
      ASSERT_TRUE(found.offsets) << seed;
      ASSERT_LE(packing.height(*found.offsets), arena - base) << seed;
    }
  }
}

TEST(Offsets, PacksSeamlessInstancesThatGreedyCannot) {
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    const auto buffers = seamless_buffers(seed, 80, 1024);
    EXPECT_GT(lay_out(buffers, {.capacity = 4096}).arena(), 1024) << "a roomy capacity ends the search early";
    EXPECT_EQ(lay_out(buffers).arena(), 1024) << seed;
  }
}

TEST(Offsets, DependsOnNeitherRowOrderNorTheDirectionOfTime) {
  const auto offsets_by_id = [](const std::vector<Buffer>& buffers) {
    const Layout layout = lay_out(buffers);
    std::map<std::string, Bytes> offsets;
    for (std::size_t i = 0; i < buffers.size(); ++i) offsets[buffers[i].id] = layout.offsets[i];
    return offsets;
  };
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    auto buffers = seamless_buffers(seed, 50, 256);
    const auto expected = offsets_by_id(buffers);
    Random(seed).shuffle(buffers);
    EXPECT_EQ(offsets_by_id(buffers), expected);
    for (Buffer& buffer : buffers) buffer.lower = -7 * std::exchange(buffer.upper, -7 * buffer.lower);
    EXPECT_EQ(offsets_by_id(buffers), expected);
  }
}

TEST(Offsets, GivesOneResultOnThreadsAndOnTwins) {
  const auto buffers = seamless_buffers(3, 80, 1024);
  const Layout expected = lay_out(buffers);
  EXPECT_EQ(allocate(buffers, {}, kQuick, {.threads = 3}), expected);

  const auto leader = allocation::make_layout_job(buffers, {}, kQuick);
  int rounds = 0;
  for (auto tasks = leader->next_round(); !tasks.empty(); tasks = leader->next_round(), ++rounds) {
    for (Message& task : tasks) task = allocation::make_layout_job(buffers, {}, kQuick)->run(task, {});
    leader->absorb(tasks);
  }
  EXPECT_GT(rounds, 1);
  EXPECT_EQ(leader->layout(), expected);
}

TEST(Offsets, HasALayoutEvenWhenStoppedBeforeItStarts) {
  const auto buffers = random_buffers(1, 300, 40, 1000);
  const std::atomic<bool> stop = true;
  int reports = 0;
  const Layout layout = allocate(buffers, {}, {}, {1, &stop, [&](double) { ++reports; }});
  EXPECT_EQ(layout_fault(buffers, layout), "");
  EXPECT_EQ(reports, 1);
}

TEST(Offsets, SearchesOnEveryDevice) {
  auto buffers = seamless_buffers(1, 60, 512);
  for (Buffer buffer : seamless_buffers(2, 60, 300)) {
    buffer.device = 7;
    buffers.push_back(buffer);
  }
  const Layout layout = lay_out(buffers);
  EXPECT_EQ(layout.arenas, (std::vector<Arena>{{0, 512, 512, 512}, {7, 300, 300, 300}}));
  EXPECT_EQ(layout.arena(), 812);
  EXPECT_TRUE(layout.fits(512));
}

TEST(Repair, LowersALongRandomTraceThatFirstFitPacksBadly) {
  const auto buffers = random_buffers(1, 10'000, 60, 100'000);
  const auto [packing, base] = parts_of(buffers).at(0);
  ASSERT_EQ(packing.size(), 10'000);
  ASSERT_FALSE(allocation::suits_exact_search(packing));
  WorkLimit work(300'000'000);
  std::vector<Bytes> offsets = allocation::first_fit(packing, work).value();
  const Bytes target = packing.lower_bound() * 102 / 100;
  EXPECT_GT(packing.height(offsets), target);
  Random random(1);
  allocation::repair(packing, target, offsets, random, work);
  EXPECT_LE(packing.height(offsets), target);

  EXPECT_EQ(trace_fault(buffers, packing, offsets), "");
}

TEST(MinConflicts, KeepsALongTraceValidWhenTheWorkRunsOut) {
  const auto buffers = random_buffers(2, 10'500, 60, 100'000);
  const auto [packing, base] = parts_of(buffers).at(0);
  ASSERT_EQ(packing.size(), 10'500);
  const std::vector<Bytes> start = allocation::left_edge(packing, false);
  Random random(1);
  WorkLimit work(30'000'000);
  const std::vector<Bytes> offsets =
      allocation::min_conflicts(packing, packing.lower_bound() / 2, start, random, work);
  EXPECT_TRUE(work.exhausted());
  EXPECT_LT(packing.height(offsets), packing.height(start));
  EXPECT_EQ(trace_fault(buffers, packing, offsets), "");
}

TEST(LeftEdge, WastesNothingOnEqualSizes) {
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    for (const auto& [packing, base] : parts_of(random_buffers(seed, 200, 30, 1))) {
      const std::vector<Bytes> offsets = allocation::left_edge(packing, seed % 2 == 0);
      ASSERT_EQ(packing_fault(packing, offsets), "") << seed;
      ASSERT_EQ(packing.height(offsets), packing.lower_bound()) << seed;
    }
  }
}

TEST(Offsets, WastesLittleWhenThousandsOfBuffersAreAliveAtOnce) {
  // Each block's results are made again before its backward pass, which leaves a tiny result behind.
  constexpr std::int64_t kBlocks = 30;
  constexpr std::int64_t kLayers = 1000;
  constexpr std::int64_t kEnd = kBlocks * kLayers * 4;
  Random random(1);
  std::vector<Lifetime> lifetimes;
  for (std::int64_t start = 0; start < kEnd; start += 4 * kLayers) {
    for (std::int64_t step = 0; step < 2 * kLayers; step += 2) {
      const std::int64_t read = start + 4 * kLayers - step;
      lifetimes.push_back({start + step, read, Bytes{1'000'000} << random.below(4)});
      lifetimes.push_back({read - 1, read + 1, 3'000'000});
      lifetimes.push_back({read - 1, kEnd + 1, 4});
    }
  }
  const auto buffers = buffers_of(lifetimes);
  const auto job = allocation::make_layout_job(buffers, {}, kQuick);
  std::vector<Message> tasks = job->next_round();
  for (Message& task : tasks) task = job->run(task, {});
  job->absorb(tasks);
  const Layout layout = job->layout();
  EXPECT_LE(layout.arena(), layout.lower_bound() * 101 / 100);
}

TEST(MinConflicts, LowersALayoutWithTinyAndAlignedItems) {
  for (std::uint64_t seed = 0; seed < 4; ++seed) {
    auto buffers = random_buffers(seed, 500, 60, 100'000);
    Random random(seed);
    for (Buffer& buffer : buffers) {
      if (random.chance(0.2)) buffer.size = 3;
      buffer.alignment = seed % 2 == 0 ? 64 : random.between(1, 9);
    }
    const auto [packing, base] = parts_of(buffers).at(0);
    const std::vector<Bytes> start = allocation::left_edge(packing, false);
    ASSERT_EQ(packing_fault(packing, start), "");
    WorkLimit work(20'000'000);
    const Bytes bound = packing.lower_bound();
    const std::vector<Bytes> offsets = allocation::min_conflicts(packing, bound, start, random, work);
    ASSERT_EQ(packing_fault(packing, offsets), "");
    EXPECT_LT(packing.height(offsets) - bound, (packing.height(start) - bound) / 2) << seed;
  }
}

TEST(Offsets, HandlesSizesNearTheLimit) {
  auto buffers = fragmenting();
  for (Buffer& buffer : buffers) buffer.size <<= 50;
  EXPECT_EQ(lay_out(buffers).arena(), Bytes{5} << 50);
  for (Buffer& buffer : buffers) buffer.size <<= 1;
  EXPECT_THROW((void)allocate(buffers), std::invalid_argument);
}

TEST(Allocate, RefusesValuesOutOfRange) {
  for (const Lifetime& bad : {Lifetime{2, 1, 1}, {0, 1, -1}, {0, 1, 1, 0}, {0, 1, kMaxValue + 1}}) {
    EXPECT_THROW((void)allocate(buffers_of({bad})), std::invalid_argument);
  }
  const auto buffers = buffers_of({{0, 1, 1, kMaxValue}});
  for (const AllocateOptions& bad :
       {AllocateOptions{.alignment = 0}, {.alignment = 2}, {.capacity = -1}, {.range = -1}}) {
    EXPECT_THROW((void)allocate(buffers, bad), std::invalid_argument);
  }
}

}  // namespace
}  // namespace remat::testing
