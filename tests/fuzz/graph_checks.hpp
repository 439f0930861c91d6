#pragma once

#include <array>

#include "fuzz.hpp"
#include "support/round_trip.hpp"
#include "text/read/formats.hpp"

namespace remat::testing {

inline constexpr text::Limits kFuzzLimits{.bytes = 1U << 16U, .operators = 50, .edges = 500};

/// Any reading gives diagnostics, or a graph that survives being written as JSON.
inline void check_reading(const GraphFile& file) {
  check_diagnostics(file.diagnostics);
  require(has_errors(file.diagnostics) == (file.graph.size() == 0),
          "errors and a graph must exclude each other");
  if (file.graph.size() == 0) return;
  const std::string fault = round_trip_fault(file, Format::kJson);
  require(fault.empty(), fault);
}

/// Half of all lengths get the defaults, and the others one way each to read a file.
inline ReadOptions options_for(std::size_t length) {
  const std::array<ReadOptions, 6> options{{{.size_key = "weight", .time_key = "cost"},
                                            {.default_size = "4KiB", .default_time = "0.5"},
                                            {.unit_sizes = true},
                                            {.default_size = "0", .sizes_from = SizesFrom::kEdges},
                                            {.reverse_edges = true},
                                            {.lenient = true}}};
  return length % 2 == 0 ? ReadOptions{} : options[length / 2 % options.size()];
}

/// Reads the bytes between two texts that hold the fuzzer to one format.
inline int fuzz_format(std::string_view before, const std::uint8_t* data, std::size_t size,
                       std::string_view after = "") {
  const std::string text = std::string(before).append(as_text(data, size)).append(after);
  check_reading(text::read_graph(text, kFuzzLimits, options_for(size)));
  return 0;
}

}  // namespace remat::testing
