#include "onnx/models.hpp"

namespace remat::testing {
namespace {

using namespace proto;

const ReadOptions kTraining{.training = true};

TEST(OnnxTraining, GradientsReadWhatTheirFormulasDo) {
  const Graph graph = graph_in(small_network(), kTraining);
  EXPECT_EQ(outline_of(graph),
            "/body/body.0/Conv() f32[2,4,6,6]\nrelu(/body/body.0/Conv) f32[2,4,6,6]\nflat(relu) f32[2,144]\n"
            "y(flat) f32[2,10]\nloss(y) f32[]\nloss.grad(y loss) f32[2,10]\n"
            "y.grad(loss.grad flat) f32[2,144] f32[144,10]\nrelu.grad(y.grad relu) f32[2,4,6,6]\n"
            "/body/body.0/Conv.grad(relu.grad) f32[4,3,3,3]\n");
  EXPECT_EQ(graph.traits().outputs, (std::vector<ResultRef>{{4, 0}, {8, 0}, {6, 1}}));
  expect_diagnostic(read_graph(model(small_network()), kTraining).diagnostics,
                    "0:0: warning: this training step is an estimate");
}

TEST(OnnxTraining, SumsTheGradientsOfATensorWithTwoReaders) {
  const Graph graph = graph_in(input("x", {8}) + weight("w", {8}) + node("a", "Mul", {"x", "w"}) +
                                   node("b", "Tanh", {"a"}) + node("y", "Add", {"a", "b"}) + output("y"),
                               kTraining);
  EXPECT_TRUE(outline_of(graph).ends_with(
      "b.grad(loss.grad b) f32[8]\nb.grad.sum(loss.grad b.grad) f32[8]\na.grad(b.grad.sum) f32[8]\n"))
      << outline_of(graph);
}

TEST(OnnxTraining, SavesMasksIndicesAndStatistics) {
  const Graph graph = graph_in(input("x", {2, 3, 4, 4}) + weight("scale", {3}) + weight("bias", {3}) +
                                   weight("mean", {3}) + weight("var", {3}) +
                                   node("n", "BatchNormalization", {"x", "scale", "bias", "mean", "var"}) +
                                   node("p", "MaxPool", {"n"}, attribute("kernel_shape", {3, 3})) +
                                   node("d", "Dropout", {"p"}) + output("d"),
                               kTraining);
  EXPECT_EQ(outline_of(graph),
            "n() f32[2,3,4,4] f32[2,3]\np(n) f32[2,3,2,2] i64[2,3,2,2]\nd(p) f32[2,3,2,2] bool[2,3,2,2]\n"
            "loss(d) f32[]\nloss.grad(d loss) f32[2,3,2,2]\nd.grad(loss.grad d:1) f32[2,3,2,2]\n"
            "p.grad(d.grad n p:1) f32[2,3,4,4]\nn.grad(p.grad n:1) f32[3] f32[3]\n");
  EXPECT_TRUE(graph.once(2));
}

TEST(OnnxTraining, FindsWeightsThatWereLeftAsInputs) {
  const Graph graph =
      graph_in(input("x", {2, 3}) + input("mask", {2, 5}) + input("7", {3, 5}) +
                   node("a", "MatMul", {"x", "7"}) + node("y", "Mul", {"a", "mask"}) + output("y"),
               kTraining);
  EXPECT_TRUE(outline_of(graph).ends_with("y.grad(loss.grad) f32[2,5]\na.grad(y.grad) f32[3,5]\n"));
}

TEST(OnnxTraining, GradientsPassFakeQuantisation) {
  const Graph graph = graph_in(
      input("x", {2, 8}) + weight("u", {8, 30}) + weight("v", {30, 4}) + weight("scale", {}) +
          node("a", "MatMul", {"x", "u"}) + node("q", "QuantizeLinear", {"a", "scale"}) +
          node("d", "DequantizeLinear", {"q", "scale"}) + node("y", "MatMul", {"d", "v"}) + output("y"),
      kTraining);
  EXPECT_TRUE(outline_of(graph).ends_with("a.grad(q.grad) f32[8,30]\n")) << outline_of(graph);
}

TEST(OnnxTraining, NeedsAModelWithWeights) {
  EXPECT_EQ(error_in(input("x", {2}) + node("y", "Relu", {"x"}) + output("y"), kTraining),
            "no output depends on a weight that can be trained");
  expect_diagnostic(read_graph(kClean, kTraining).diagnostics, "0:0: --training needs an ONNX model");
}

}  // namespace
}  // namespace remat::testing
