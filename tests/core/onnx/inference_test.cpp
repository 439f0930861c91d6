#include "onnx/models.hpp"

namespace remat::testing {
namespace {

using namespace proto;

TEST(Onnx, FoldsShapeChainsAndRunsTheRest) {
  EXPECT_EQ(outline_of(graph_in(small_network())),
            "/body/body.0/Conv() f32[2,4,6,6]\nrelu(/body/body.0/Conv) f32[2,4,6,6]\nflat(relu) f32[2,144]\n"
            "y(flat) f32[2,10]\n");
}

TEST(Onnx, MarksViewsOverwritesOutputsAndScopes) {
  const Graph graph = graph_in(small_network());
  ASSERT_EQ(graph.size(), 4);
  EXPECT_EQ(graph.inplace_of(1), 0);
  EXPECT_EQ(graph.view_of(2), 1);
  EXPECT_EQ(graph.traits().outputs, (std::vector<ResultRef>{{3, 0}}));
  EXPECT_EQ(graph.scope(0), "body.0");
  // The input, both weights and the two numbers of the new shape.
  EXPECT_EQ(graph.resident(), (4 * (384 + 108 + 1440)) + 16);
}

TEST(Onnx, CountsAWeightOnceHoweverItIsMade) {
  const Graph graph = graph_in(input("x", {100}) + integers("size", {100}) + weight("unused", {9999}) +
                               node("w", "ConstantOfShape", {"size"}) + node("same", "Identity", {"w"}) +
                               node("view", "Identity", {"x"}) + node("a", "Mul", {"view", "w"}) +
                               node("b", "Add", {"a", "same"}) + output("b"));
  EXPECT_EQ(outline_of(graph), "view() f32[100]\na(view) f32[100]\nb(a) f32[100]\n");
  EXPECT_EQ(graph.resident(), 800);
  EXPECT_EQ(graph.result_bytes(0), 0);
  EXPECT_FALSE(graph.inplace_of(1)) << "the caller's input must not be overwritten";
}

TEST(Onnx, ATensorMadeFromAShapeLivesOnlyUntilItIsRead) {
  const Graph graph =
      graph_in(input("x", {1000}) + node("a", "Neg", {"x"}) + node("shape", "Shape", {"a"}) +
               node("zeros", "ConstantOfShape", {"shape"}) + node("y", "Max", {"a", "zeros"}) + output("y"));
  EXPECT_EQ(outline_of(graph), "a() f32[1000]\nzeros() f32[1000]\ny(a zeros) f32[1000]\n");
  // The input, and the one number of its shape.
  EXPECT_EQ(graph.resident(), 4000 + 8);
}

TEST(Onnx, SortsNodesThatAreOutOfOrder) {
  EXPECT_EQ(outline_of(graph_in(input("x", {3}) + node("y", "Add", {"a", "b"}) + node("b", "Abs", {"a"}) +
                                node("a", "Neg", {"x"}) + output("y"))),
            "a() f32[3]\nb(a) f32[3]\ny(a b) f32[3]\n");
  const std::string message = error_in(node("a", "Neg", {"b"}) + node("b", "Neg", {"a"}) + output("b"));
  EXPECT_NE(message.find("cycle"), std::string::npos) << message;
}

TEST(Onnx, RecordsWhichOperatorsReadWhichWeights) {
  const Graph graph = graph_in(input("x", {8}) + weight("tied", {8, 8}) + weight("own", {8}) +
                               node("a", "MatMul", {"x", "tied"}) + node("b", "Mul", {"a", "own"}) +
                               node("c", "Neg", {"b"}) + node("y", "MatMul", {"c", "tied"}) + output("y"));
  std::vector<Bytes> read(graph.size());
  for (OpIndex op = 0; op < graph.size(); ++op) {
    for (const std::int32_t which : graph.weights(op)) read[op] += graph.traits().weights[which];
  }
  EXPECT_EQ(read, (std::vector<Bytes>{32 + 256, 32, 0, 256}));
  EXPECT_EQ(graph.resident(), 32 + 256 + 32);
}

TEST(Onnx, OverwritesTheInputThatIsDoneWith) {
  const Graph graph = graph_in(input("x", {9}) + node("a", "Neg", {"x"}) + node("b", "Abs", {"x"}) +
                               node("c", "Add", {"a", "b"}) + node("d", "Add", {"a", "c"}) + output("d"));
  EXPECT_EQ(graph.inplace_of(2), 1);
}

TEST(Onnx, TakesTimesFromTheRoofline) {
  const Graph graph =
      graph_in(input("x", {4000, 3900}) + weight("w", {3900, 4000}) + node("y", "MatMul", {"x", "w"}) +
               node("z", "Relu", {"y"}) + node("v", "Flatten", {"z"}) + output("v"));
  EXPECT_EQ(graph.time_scale().unit, TimeUnit::kNanosecond);
  EXPECT_EQ(graph.time_cost(0), 2000 + (2LL * 4000 * 4000 * 3900 / 312'000));
  EXPECT_EQ(graph.time_cost(1), 2000 + (2 * 4 * 4000 * 4000 / 1555));
  EXPECT_EQ(graph.time_cost(2), 0);
}

TEST(Onnx, AsksForFreeDimensions) {
  const std::string graph = small_network("batch");
  EXPECT_EQ(error_in(graph), "the model has free dimensions; give their sizes: --dim batch=N");
  EXPECT_EQ(read_graph(model(graph)).origin.free_dims, Names{"batch"});
  EXPECT_EQ(graph_in(graph, {.dims = {{"batch", 5}}}).shape(2), "f32[5,144]");
  EXPECT_EQ(error_in(graph, {.dims = {{"batch", 5}, {"size", 1}}}),
            "the model has no free dimension 'size'; it has 'batch'");
  EXPECT_EQ(error_in(input("x", {-1, "a + b", "?"})),
            "the model has free dimensions; give their sizes: --dim x.0=N --dim 'a + b=N' --dim x.2=N");
  EXPECT_EQ(error_in(graph, {.dims = {{"batch", kMaxValue}}}),
            "a size is above the limit of 9007199254740991");
}

TEST(Onnx, NeverGuessesASize) {
  const std::string start = input("x", {6}) + output("y");
  const std::string unknown = start + node("y", "Mystery", {"x"}, domain("my.ops"));
  EXPECT_EQ(error_in(unknown),
            "node 'y' (Mystery): this operator of 'my.ops' is unknown, and the file states no shape for 'y'");
  EXPECT_EQ(outline_of(graph_in(unknown + stated("y", {2, 2}))), "y() f32[2,2]\n");
  EXPECT_EQ(listed(read_graph(model(unknown + stated("y", {2}))).diagnostics).substr(0, 53),
            "0:0: warning: the file's own shapes were used for 'y'");

  const std::string by_data = start + input("to", {2}, kInt64) + node("y", "Reshape", {"x", "to"});
  EXPECT_EQ(
      error_in(by_data),
      "node 'y' (Reshape): its shape depends on the values of 'to', and the file states no shape for 'y'; "
      "give the size of each axis, from --dim y.0=N on");
  EXPECT_EQ(graph_in(by_data, {.dims = {{"y.0", 2}, {"y.1", 3}}}).shape(0), "f32[2,3]");
  EXPECT_TRUE(error_in(by_data + stated("y", {"rows", 2})).ends_with("give it: --dim rows=N"));
  EXPECT_EQ(graph_in(by_data + stated("y", {"rows", 2}), {.dims = {{"rows", 3}}}).shape(0), "f32[3,2]");
}

TEST(Onnx, NamesTheNodeThatContradictsItsInputs) {
  EXPECT_EQ(error_in(input("a", {2}) + input("b", {3}) + node("sum", "Add", {"a", "b"}) + stated("sum", {3})),
            "node 'sum' (Add): the shapes [2] and [3] do not broadcast");
  EXPECT_EQ(error_in(node("late", "Relu", {"x"})), "node 'late' (Relu): it reads 'x', which no node makes");
}

std::string function(const std::string& name, const std::string& node) {
  return field(25, field(1, name) + field(4, "in") + field(5, "out") + field(7, node) + field(10, "local"));
}

TEST(Onnx, InlinesFunctionsWithTheirCallersAttributes) {
  const std::string by_reference = field(5, field(1, "perm") + field(21, "order"));
  const std::string turn = function("Turn", node_fields("t", "Transpose", {"in"}, {"out"}, by_reference));
  const std::string graph = input("x", {1, 2, 3}) +
                            node("y", "Turn", {"x"}, domain("local") + attribute("order", {1, 0, 2})) +
                            output("y");
  EXPECT_EQ(outline_of(graph_in(graph, {}, turn)), "y/t() f32[2,1,3]\n");
  const std::string endless = function("Turn", node_fields("t", "Turn", {"in"}, {"out"}, domain("local")));
  expect_error(model(graph, endless),
               "0:0: there are more nested functions and subgraphs than the limit of 32");
}

TEST(Onnx, SaysThatInferenceGainsLittle) {
  const GraphFile file = read_graph(model(small_network()));
  expect_diagnostic(file.diagnostics,
                    "0:0: warning: this is inference, which gains little from recomputation");
  EXPECT_EQ(file.origin.format, "ONNX");
  EXPECT_EQ(round_trip_fault(file, Format::kJson), "");
}

}  // namespace
}  // namespace remat::testing
