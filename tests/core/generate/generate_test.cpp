#include "remat/generate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <sstream>
#include <stdexcept>
#include <tuple>

#include "remat/solve.hpp"

namespace remat::generate {
namespace {

std::vector<Operator> operators_of(const Graph& graph) {
  std::vector<Operator> ops(graph.size());
  for (OpIndex op = 0; op < graph.size(); ++op) ops[op] = graph.describe(op);
  return ops;
}

int count_named(const Graph& graph, std::string_view prefix) {
  return static_cast<int>(std::ranges::count_if(
      operators_of(graph), [&](const Operator& op) { return op.name.starts_with(prefix); }));
}

TEST(Shapes, NeedEveryOperatorAndNameTheirOutputOnce) {
  for (const Shape& shape : shapes()) {
    for (const std::int32_t size : {shape.min_size, shape.size_for(100), shape.default_size}) {
      const Problem problem = make(shape.name, size, size);
      const Graph& graph = problem.graph;
      EXPECT_EQ(required_ops(problem).size(), graph.size()) << shape.name << " " << size;
      EXPECT_EQ(graph.find_name(graph.name(problem.output.value())), problem.output);
    }
  }
}

TEST(Shapes, DoNotFitTheirDefaultBudgetInFileOrder) {
  for (const Shape& shape : shapes()) {
    const Problem problem = make(shape.name, shape.default_size);
    EXPECT_LT(problem.budget, file_order_peak(problem.graph, problem.rule)) << shape.name;
  }
}

TEST(Shapes, HaveAPlanAtTheirSmallest) {
  for (const Shape& shape : shapes()) {
    std::atomic<bool> stop = false;
    const Solution solution = solve(make(shape.name, shape.min_size), {Effort::kQuick}, {1, &stop},
                                    [&](const Solution&) { stop = true; });
    EXPECT_TRUE(solution.has_plan()) << shape.name;
  }
}

TEST(Shapes, ComeNearTheOperatorCountAskedFor) {
  for (const Shape& shape : shapes()) {
    if (shape.size_unit.empty()) continue;
    EXPECT_NEAR(make(shape.name, shape.size_for(5000)).graph.size(), 5000, 150) << shape.name;
  }
}

TEST(Shapes, DependOnTheSeedAlone) {
  for (const Shape& shape : shapes()) {
    const auto with_seed = [&](int seed) {
      return operators_of(make(shape.name, shape.size_for(300), seed).graph);
    };
    EXPECT_EQ(with_seed(1), with_seed(1)) << shape.name;
    EXPECT_EQ(with_seed(1) == with_seed(2), shape.size_unit.empty()) << shape.name;
  }
}

TEST(Shapes, RefuseUnknownNamesAndSizes) {
  EXPECT_THROW(std::ignore = make("vgg", 1), std::invalid_argument);
  EXPECT_THROW(std::ignore = make("chain", 0), std::invalid_argument);
  EXPECT_THROW(std::ignore = make("lstm", find_shape("lstm")->max_size + 1), std::invalid_argument);
  EXPECT_THROW(std::ignore = make("worked1", 2), std::invalid_argument);
}

TEST(Training, HasAGradientForEachUseOfAWeightAndOneUpdate) {
  const Graph resnet50 = make("resnet", 16).graph;
  EXPECT_EQ(count_named(resnet50, "Conv-"), 53);
  EXPECT_EQ(count_named(resnet50, "ConvWeightGrad-"), 53);
  // The images take no gradient.
  EXPECT_EQ(count_named(resnet50, "ConvGrad-"), 52);
  const Graph lstm = make("lstm", 10).graph;
  EXPECT_EQ(count_named(lstm, "GatesWeightGrad-"), 20);
  EXPECT_EQ(count_named(lstm, "Update-"), 2);
}

TEST(Training, GivesEachTensorAModuleAndAShapeOfItsSize) {
  for (const char* name : {"attention", "unet", "lstm", "densenet", "tree-lstm", "gan", "resnet"}) {
    const Graph graph = make(name, find_shape(name)->size_for(300)).graph;
    EXPECT_EQ(graph.time_scale().unit, TimeUnit::kMicrosecond);
    for (OpIndex op = 0; op + 1 < graph.size(); ++op) {
      std::istringstream shape{std::string(graph.shape(op))};
      std::string type;
      std::getline(shape, type, '[');
      Bytes size = type == "u8" ? 1 : 4;
      for (Bytes side = 0; shape >> side; shape.ignore()) size *= side;
      ASSERT_EQ(size, graph.output_mem(op)) << name << ": " << graph.name(op) << " " << graph.shape(op);
      ASSERT_NE(graph.scope(op), "") << name << ": " << graph.name(op);
    }
  }
  const Graph graph = make("attention", 2).graph;
  EXPECT_EQ(graph.scope(*graph.find_name("Softmax-7")), "layers.0.attention");
  EXPECT_EQ(graph.shape(*graph.find_name("Softmax-7")), "f32[8,12,512,512]");
}

TEST(Strokes, TenThousandFitAHundredSlotsWithNoRecomputation) {
  const Problem problem = make("strokes", 10'000);
  EXPECT_EQ(problem.budget, 100);
  EXPECT_EQ(solve(problem, {Effort::kQuick}).time, 10'000);
}

TEST(Shuffle, KeepsEdgesAndCostsButNothingElse) {
  const Graph graph = make("unet", 1).graph;
  const auto [shuffled, position] = shuffle(graph, 5);
  ASSERT_EQ(shuffled.size(), graph.size());
  int same_ids = 0;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    const OpIndex twin = position[op];
    EXPECT_EQ(shuffled.run_mem(twin), graph.run_mem(op));
    EXPECT_EQ(shuffled.output_mem(twin), graph.output_mem(op));
    EXPECT_EQ(shuffled.time_cost(twin), graph.time_cost(op));
    EXPECT_NE(shuffled.name(twin), graph.name(op));
    std::vector<OpIndex> inputs;
    for (const OpIndex input : graph.inputs(op)) inputs.push_back(position[input]);
    EXPECT_TRUE(std::ranges::is_permutation(inputs, shuffled.inputs(twin)));
    same_ids += shuffled.id(twin) == graph.id(op) ? 1 : 0;
  }
  EXPECT_LT(same_ids, 10);
  EXPECT_FALSE(std::ranges::is_sorted(position));
}

TEST(Shuffle, CarriesMarksAndTheOutputAlong) {
  GraphBuilder builder;
  builder.add({.id = 40, .name = "source"});
  builder.add({.id = 50, .name = "out", .inputs = {40}, .once = true, .marks = {.inplace = 40}});
  const Problem shuffled = shuffle(Problem{.graph = builder.build(), .budget = 7, .output = 1}, 1);
  EXPECT_EQ(shuffled.budget, 7);
  EXPECT_TRUE(shuffled.graph.once(shuffled.output.value()));
  EXPECT_EQ(shuffled.graph.marks(1).inplace, shuffled.graph.id(0));
}

}  // namespace
}  // namespace remat::generate
