#include <benchmark/benchmark.h>

#include "remat/generate.hpp"
#include "remat/hierarchy.hpp"
#include "remat/write.hpp"
#include "text/report/graph_file.hpp"

namespace remat {
namespace {

/// As many operators as the challenge's largest graph.
const Problem& large_problem() {
  static const Problem problem = [] {
    Problem made = generate::make("attention", generate::find_shape("attention")->size_for(238'327));
    made.budget = kMaxValue;
    return made;
  }();
  return problem;
}

/// Times `work`, and reports operators a second.
template <typename Work>
void measure(benchmark::State& state, Work work) {
  const OpIndex operators = large_problem().graph.size();
  for ([[maybe_unused]] auto pass : state) benchmark::DoNotOptimize(work());
  state.SetItemsProcessed(state.iterations() * operators);
}

void parse(benchmark::State& state, Format format) {
  const std::string text = write_graph(report::graph_file_of(large_problem()), format);
  measure(state, [&] { return read_graph(text); });
}

void replay_file_order(benchmark::State& state) {
  const Plan plan{.ops = required_ops(large_problem())};
  measure(state, [&] { return replay(large_problem(), plan); });
}

void hierarchy(benchmark::State& state) {
  measure(state, [] { return find_hierarchy(large_problem().graph); });
}

void write(benchmark::State& state, PlanFormat format) {
  const Plan plan{.ops = required_ops(large_problem())};
  measure(state, [&] {
    std::size_t bytes = 0;
    write_plan(large_problem(), plan, format, [&](std::string_view piece) { bytes += piece.size(); });
    return bytes;
  });
}

BENCHMARK_CAPTURE(parse, challenge, Format::kChallenge);
BENCHMARK_CAPTURE(parse, json, Format::kJson);
BENCHMARK(replay_file_order);
BENCHMARK(hierarchy);
BENCHMARK_CAPTURE(write, text, PlanFormat::kText);
BENCHMARK_CAPTURE(write, json, PlanFormat::kJson);
BENCHMARK_CAPTURE(write, csv, PlanFormat::kCsv);
BENCHMARK_CAPTURE(write, trace, PlanFormat::kTrace);
BENCHMARK_CAPTURE(write, ops, PlanFormat::kOps);

}  // namespace
}  // namespace remat
