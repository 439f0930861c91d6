#pragma once

#include "bridge/exports.hpp"
#include "remat/read.hpp"
#include "remat/solve.hpp"

// The types of src/api that several bindings share.
namespace remat::wasm {

[[nodiscard]] MemoryRule to_rule(const Arg& rule);
[[nodiscard]] std::int32_t to_lanes(const Arg& lanes);
/// Reads arguments into which a `Problem` was spread.
[[nodiscard]] Problem to_problem(const Request& request);
/// Reads the `effort` and `seed` that `Engine.search` adds.
[[nodiscard]] SearchOptions to_search_options(const Request& request);
[[nodiscard]] Plan to_plan(const Arg& plan);

[[nodiscard]] val lanes_to_js(std::int32_t lanes);
/// Returns a `GraphFile` without its graph.
[[nodiscard]] val settings_of(const GraphFile& file);
[[nodiscard]] val to_js(const Plan& plan);
[[nodiscard]] val to_js(const Solution& solution);
[[nodiscard]] val to_js(const Diagnostic& diagnostic);
[[nodiscard]] val to_js(std::span<const Diagnostic> diagnostics);

}  // namespace remat::wasm
