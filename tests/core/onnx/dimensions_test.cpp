#include "onnx/models.hpp"

namespace remat::testing {
namespace {

using namespace proto;

const std::string kNegated = node("y", "Neg", {"x"}) + output("y");

TEST(OnnxDimensions, AFormulaFollowsFromItsParts) {
  const auto graph = [](const char* formula) {
    return input("cache", {"past", "seq"}) + input("x", {formula}) + kNegated;
  };
  for (const auto& [formula, shape] :
       std::vector<std::pair<const char*, const char*>>{{"past + seq", "f32[103]"},
                                                        {"2*seq - 1", "f32[5]"},
                                                        {"floor(past/seq)", "f32[33]"},
                                                        {"Min(past, seq**2)", "f32[9]"}}) {
    EXPECT_EQ(graph_in(graph(formula), {.dims = {{"past", 100}, {"seq", 3}}}).shape(0), shape) << formula;
  }
  EXPECT_EQ(error_in(graph("past + seq")),
            "the model has free dimensions; give their sizes: --dim past=N --dim seq=N");
}

TEST(OnnxDimensions, AnInputOfNoElementsIsAskedFor) {
  const std::string graph = input("x", {0, 5}) + kNegated;
  EXPECT_TRUE(error_in(graph).ends_with("--dim x.0=N")) << error_in(graph);
  EXPECT_EQ(graph_in(graph, {.dims = {{"x.0", 4}}}).shape(0), "f32[4,5]");
  EXPECT_TRUE(error_in(input("x", {0}) + kNegated).ends_with("--dim x.0=N"));
  // These say only that there are no axes, and name a type.
  EXPECT_EQ(graph_in(input("x", {3, 2}) + input("axes", {0}, kInt64) + node("y", "ReduceSum", {"x", "axes"}) +
                     output("y"))
                .shape(0),
            "f32[1,1]");
  EXPECT_EQ(graph_in(input("x", {3}) + input("like", {0}, kInt64) + node("y", "CastLike", {"x", "like"}) +
                     output("y"))
                .shape(0),
            "i64[3]");
}

TEST(OnnxDimensions, AnInputWithNoShapeIsGivenAxisByAxis) {
  const std::string graph = shapeless_input("x") + kNegated;
  EXPECT_NE(error_in(graph).find("--dim x.0=N"), std::string::npos) << error_in(graph);
  EXPECT_EQ(graph_in(graph, {.dims = {{"x.0", 4}, {"x.1", 7}}}).shape(0), "f32[4,7]");
}

TEST(OnnxDimensions, AStaleInnerShapeGivesWay) {
  const std::string start = input("x", {"batch", 5}) + stated("y", {1, 5}) + output("y");
  EXPECT_EQ(graph_in(start + node("y", "Neg", {"x"}), {.dims = {{"batch", 64}}}).shape(0), "f32[64,5]");
  // With no rule to correct it by, a shape that was stated for another batch is not believed.
  EXPECT_NE(error_in(start + node("y", "Mystery", {"x"}, domain("my.ops")), {.dims = {{"batch", 64}}})
                .find("--dim y.0=N"),
            std::string::npos);
}

TEST(OnnxDimensions, AShapeInExternalDataIsSaidToBe) {
  const std::string to = field(5, number(1, 2) + number(2, kInt64) + field(8, "to") + number(14, 1));
  const std::string message =
      error_in(input("x", {6}) + to + node("y", "Reshape", {"x", "to"}) + output("y"));
  EXPECT_NE(message.find("external data"), std::string::npos) << message;
}

TEST(OnnxDimensions, SizesThatDependOnDataCountAtTheirLargest) {
  const Graph found = graph_in(input("x", {4, 25}) + node("at", "NonZero", {"x"}) +
                               node("y", "Transpose", {"at"}) + output("y"));
  EXPECT_EQ(outline_of(found), "at() i64[2,100]\ny(at) i64[100,2]\n");
  EXPECT_TRUE(found.traits().upper_bound);
  const std::string alone = input("x", {4, 25}) + node("at", "NonZero", {"x"}) + output("at");
  EXPECT_EQ(graph_in(alone, {.dims = {{"at.0", 2}}}).shape(0), "i64[2,100]");
  EXPECT_EQ(graph_in(alone, {.dims = {{"at.0", 2}, {"at.1", 7}}}).shape(0), "i64[2,7]");
  const Graph kept =
      graph_in(input("boxes", {2, 80, 4}) + input("scores", {2, 3, 80}) + integers("most", {10}) +
               node("y", "NonMaxSuppression", {"boxes", "scores", "most"}) + output("y"));
  EXPECT_EQ(outline_of(kept), "y() i64[60,3]\n");
  EXPECT_TRUE(kept.traits().upper_bound);
  EXPECT_FALSE(graph_in(small_network()).traits().upper_bound);
}

TEST(OnnxDimensions, AreAskedForByNameWhereThereIsNoFlag) {
  const ReadOptions options{.dims = {{"past", 1}}, .option_names = {{"--dim", "the fields"}}};
  const GraphFile file = read_graph(proto::model(input("x", {"past", "seq", "heads"}) + kNegated), options);
  EXPECT_EQ(listed(file.diagnostics),
            "0:0: the model has free dimensions; give their sizes: 'seq', 'heads'\n");
  EXPECT_EQ(file.origin.missing_dims, (std::vector<std::string>{"seq", "heads"}));
}

}  // namespace
}  // namespace remat::testing
