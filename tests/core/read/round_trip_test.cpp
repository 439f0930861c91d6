// Whatever Remat writes, of any size and with any names, it reads back the same.
#include <array>
#include <numeric>

#include "read/reading.hpp"
#include "remat/generate.hpp"
#include "remat/write.hpp"
#include "support/graphs.hpp"
#include "text/read/characters.hpp"
#include "text/report/graph_file.hpp"

namespace remat::testing {
namespace {

/// Pieces of names: each means something to at least one reader.
constexpr std::array kPieces{
    "a",      "A",         "7",        "0",       " ",         "\t",   "\n",   "\r",   "\"",    "\\",
    "N",      "'",         ",",        ";",       "|",         "#",    "//",   "/*",   "=",     ":",
    "-",      "@",         "{",        "]",       ">",         "%",    "once", "node", "Node",  "output",
    "budget", "rule",      "digraph",  "kB",      "```",       "é",    "😀",   "“",    "′",     "\u00A0",
    "\u2028", "\u200B",    "\x1B",     "７",      "unlimited", "&",    "amp;", "e1",   "->",    "-->",
    "*",      "ij,jk->ik", "(",        ")",       "}",         "[",    ".",    "...",  "graph", "TD",
    "source", "target",    "resident", "inputs=", "run",       "free", "id",   "name", "step",  "start=",
    "Order:", "Total",     "Execute",  "(id 1)",  "1.",        "---",  "→"};

constexpr OpIndex kMostOperators = 2000;
constexpr std::uint64_t kSeeds = 1200;

/// Small graphs are cheap and put every name first, but only large ones pass any look-ahead.
OpIndex size_for(std::uint64_t seed, Random& random) {
  if (seed < 2) return seed == 0 ? 1 : kMostOperators;
  return seed % 100 == 0 ? random.between(1, kMostOperators) : random.between(1, seed % 20 == 0 ? 200 : 8);
}

std::string random_name(Random& random) {
  std::string name;
  for (int i = random.chance(0.5) ? 1 : random.below(4); i > 0; --i)
    name += kPieces[random.below(kPieces.size())];
  return name;
}

void add_random_marks(Operator& op, Random& random) {
  op.marks.external = random.chance(0.2);
  op.marks.device = random.chance(0.2) ? random.below(4) : 0;
  for (const ResultRef input : op.inputs) {
    if (random.chance(0.2)) op.marks.inplace = input;
    if (random.chance(0.2)) op.marks.identity = input;
    if (random.chance(0.3)) op.marks.ignores.push_back(input);
  }
}

GraphFile random_file(std::uint64_t seed) {
  Random random(seed);
  const Graph shape = random_graph(seed, size_for(seed, random), 0.2);
  std::vector<OpIndex> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  if (random.chance(0.5)) random.shuffle(order);
  const OpId stride = random.chance(0.5) ? 1 : kMaxValue / shape.size();
  // Every name may have the same ending, as those of einsums or of one exporter do.
  const std::string ending = random.chance(0.2) ? random_name(random) : "";
  GraphBuilder builder;
  for (const OpIndex index : order) {
    Operator op = shape.describe(index);
    op.id *= stride;
    for (ResultRef& input : op.inputs) input.op *= stride;
    op.name = (random.chance(0.3) ? "a" : random_name(random)) + ending;
    add_random_marks(op, random);
    builder.add(op);
  }
  GraphFile file{
      .graph = builder.build({.memory_unit = random.chance(0.2) ? MemoryUnit::kSlots : MemoryUnit::kBytes})};
  if (random.chance(0.8)) file.budget = random.chance(0.1) ? kMaxValue : random.below(1000);
  if (random.chance(0.8))
    file.output = random.chance(0.2) ? random_name(random) : file.graph.name(random.below(shape.size()));
  if (random.chance(0.5)) file.rule = MemoryRule::kOverlap;
  if (random.chance(0.5)) file.require = Require::kAll;
  return file;
}

TEST(RoundTrip, GraphsReadBackTheSameInEveryForm) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    const GraphFile file = random_file(seed);
    for (const Format format : kAllFormats)
      ASSERT_EQ(round_trip_fault(file, format).substr(0, 2000), "") << "seed " << seed;
  }
}

/// The file order, in which some operators run twice, on one lane or with each run after a pause.
Plan random_plan(const Graph& graph, Random& random) {
  Plan plan;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    plan.ops.push_back(op);
    const OpIndex again = random.below(op + 1);
    for (int runs = random.chance(0.7) || graph.once(again) ? 0 : random.between(1, 5); runs > 0; --runs)
      plan.ops.push_back(again);
  }
  if (random.chance(0.7)) return plan;
  Time now = 0;
  for (const OpIndex op : plan.ops) plan.starts.push_back(std::exchange(now, now + graph.time_cost(op) + 1));
  return plan;
}

TEST(RoundTrip, PlansReadBackTheSameInEveryForm) {
  for (std::uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Problem problem{.graph = random_file(seed).graph, .budget = kMaxValue};
    const Plan plan = random_plan(problem.graph, random);
    for (const PlanFormat format :
         {PlanFormat::kText, PlanFormat::kJson, PlanFormat::kCsv, PlanFormat::kOps}) {
      std::string text;
      write_plan(problem, plan, format, [&](std::string_view piece) { text += piece; });
      const PlanFile file = read_plan(text, problem);
      SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + text.substr(0, 600));
      ASSERT_EQ(listed(file.diagnostics).substr(0, 600), "");
      ASSERT_FALSE(file.flaw) << file.flaw->message;
      ASSERT_EQ(file.plan.ops, plan.ops);
      // On one lane, a table's starts are not read.
      if (format == PlanFormat::kCsv) continue;
      ASSERT_EQ(replay(problem, file.plan).start, replay(problem, plan).start);
    }
  }
}

/// Names of one line that differ, since in these forms they are the identifiers.
std::vector<std::string> distinct_names(OpIndex count, Random& random) {
  std::vector<std::string> names;
  while (std::ssize(names) < count) {
    std::string name = random_name(random);
    if (name.find_first_of("\n\r") == std::string::npos)
      names.push_back(name + "_n" + std::to_string(names.size()) + (random.chance(0.2) ? "*" : ""));
  }
  return names;
}

std::string in_form(InputFormat format, const std::vector<std::string>& names) {
  std::string nodes;
  std::string edges;
  for (std::size_t node = 0; node < names.size(); ++node) {
    const std::string name = text::enquote(names[node]);
    const std::string comma = node == 0 ? "" : ",\n";
    const std::string input = std::to_string(node / 2);
    const std::string own = std::to_string(node + 1);
    const auto cell = [&](std::size_t at) {
      std::string quoted;
      for (const char c : names[at]) quoted.append(c == '"' ? 2 : 1, c);
      return '"' + quoted + '"';
    };
    const bool has_edge = node + 1 < names.size();
    if (format == InputFormat::kNodeLink) {
      nodes += comma + R"({"id": )" + name + '}';
      if (has_edge)
        edges += comma + R"({"source": )" + text::enquote(names[node / 2]) + R"(, "target": )" +
                 text::enquote(names[node + 1]) + '}';
    } else if (format == InputFormat::kMxnet) {
      nodes += comma + R"({"name": )" + name + R"(, "inputs": [)" +
               (node == 0 ? "" : '[' + std::to_string((node - 1) / 2) + ", 0, 0]") + "]}";
    } else if (has_edge) {
      edges += format == InputFormat::kMermaid ? 'n' + input + " --> n" + own + '\n'
                                               : cell(node / 2) + ',' + cell(node + 1) + '\n';
    }
  }
  if (format == InputFormat::kNodeLink) return R"({"nodes": [)" + nodes + R"(], "links": [)" + edges + "]}";
  if (format == InputFormat::kMxnet) return R"({"nodes": [)" + nodes + R"(], "heads": []})";
  return format == InputFormat::kMermaid ? "flowchart TD\n" + edges : edges;
}

TEST(RoundTrip, OtherToolsFormsAreToldApartAtAnySize) {
  using enum InputFormat;
  for (std::uint64_t seed = 1; seed < kSeeds / 2; ++seed) {
    Random random(seed);
    const std::vector<std::string> names = distinct_names(std::max(size_for(seed, random), 2), random);
    for (const InputFormat format : {kNodeLink, kMxnet, kMermaid, kEdgeList}) {
      const std::string text = in_form(format, names);
      const GraphFile file = read_graph(text);
      SCOPED_TRACE("seed " + std::to_string(seed) + ":\n" + listed(file.diagnostics) + text.substr(0, 600));
      ASSERT_EQ(file.origin.input_format, format);
      ASSERT_EQ(file.graph.size(), std::ssize(names));
      for (OpIndex op = 1; op < file.graph.size(); ++op) {
        ASSERT_EQ(file.graph.name(op), format == kMermaid ? 'n' + std::to_string(op) : names[op]);
        ASSERT_EQ(file.graph.describe(op).inputs, std::vector<ResultRef>{(op - 1) / 2});
      }
    }
  }
}

TEST(RoundTrip, EveryGeneratedShapeReadsBackInEveryForm) {
  for (const generate::Shape& shape : generate::shapes()) {
    const GraphFile file = report::graph_file_of(generate::make(shape.name, shape.default_size, 1));
    for (const Format format : kAllFormats) {
      SCOPED_TRACE(std::string(shape.name) + " as " + std::string(to_string(format)));
      // Only JSON has scopes and shapes, so the others are compared with the challenge's form.
      const GraphFile wanted =
          format == Format::kJson ? file : read_graph(write_graph(file, Format::kChallenge));
      const GraphFile again = read_graph(write_graph(file, format));
      EXPECT_EQ(listed(again.diagnostics), "");
      EXPECT_EQ(again.format, format);
      EXPECT_EQ(again.graph.size(), file.graph.size());
      EXPECT_EQ(difference(again, wanted), "");
    }
  }
}

TEST(RoundTrip, KeepsTheChallengeFormatAsOtherProgramsReadIt) {
  EXPECT_EQ(write_graph(clean_file(), Format::kChallenge), kClean);
  const std::string keyword = replaced(kClean, "Return", "output");
  EXPECT_EQ(write_graph(read_graph(keyword), Format::kChallenge), keyword);
}

}  // namespace
}  // namespace remat::testing
