#include "search/anneal/annealer.hpp"

#include <benchmark/benchmark.h>

#include "remat/generate.hpp"
#include "search/reduction.hpp"

namespace remat::search {
namespace {

/// Reports units of work a second, which should be about the same for every shape and size.
void anneal_shape(benchmark::State& state, std::string_view shape) {
  const auto operators = static_cast<std::int32_t>(state.range(0));
  const Problem problem = generate::make(shape, generate::find_shape(shape)->size_for(operators));
  const Instance instance = make_instance(problem);
  const WalkSettings settings{.budget = problem.budget, .max_runs = 4 * instance.count(), .work = 20'000'000};
  for ([[maybe_unused]] auto pass : state) {
    benchmark::DoNotOptimize(anneal(instance, settings, {file_order(instance)}, {}));
  }
  state.SetItemsProcessed(state.iterations() * settings.work);
}

BENCHMARK_CAPTURE(anneal_shape, attention, "attention")->Arg(500)->Arg(5000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(anneal_shape, layered, "layered")->Arg(1000)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace remat::search
