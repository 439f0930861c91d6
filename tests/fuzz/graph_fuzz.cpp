#include "graph_checks.hpp"

/// Any bytes give diagnostics, or a graph that survives being written in every format that holds it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace remat;
  using namespace remat::testing;
  ReadOptions named = options_for(size);
  named.input_format = static_cast<InputFormat>(size % static_cast<std::size_t>(InputFormat::kOnnx));
  check_reading(text::read_graph(as_text(data, size), kFuzzLimits, named));
  const GraphFile file = text::read_graph(as_text(data, size), kFuzzLimits);
  check_reading(file);
  if (file.graph.size() == 0) return 0;
  check_diagnostics(
      make_problem(file, {.budget = file.output, .once = {std::string(file.graph.name(0))}}).diagnostics);
  for (const Format format : kAllFormats) {
    if (!check_writable(file.graph, format).empty()) continue;
    const std::string fault = round_trip_fault(file, format);
    require(fault.empty(), fault);
  }
  return 0;
}
