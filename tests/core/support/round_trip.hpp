#pragma once

#include <array>
#include <string>

#include "remat/read.hpp"

namespace remat::testing {

inline constexpr std::array kAllFormats{Format::kChallenge, Format::kListing, Format::kNamed, Format::kJson,
                                        Format::kDot};

/// Empty if the two say the same, whatever their formats; otherwise the first difference.
inline std::string difference(const GraphFile& a, const GraphFile& b) {
  if (a.graph.size() != b.graph.size()) return "the number of operators";
  for (OpIndex op = 0; op < a.graph.size(); ++op) {
    Operator first = a.graph.describe(op);
    // No writer keeps an alias.
    first.alias = b.graph.alias(op);
    if (first != b.graph.describe(op)) return "operator " + std::to_string(op);
  }
  if (a.graph.traits() != b.graph.traits()) return "the traits";
  if (a.budget != b.budget) return "the budget";
  if (a.rule != b.rule) return "the rule";
  if (a.require != b.require) return "what is required";
  const Overrides with_output{.require = Require::kOutput};
  if (make_problem(a, with_output).problem.output != make_problem(b, with_output).problem.output)
    return "the output";
  return a.output.has_value() == b.output.has_value() ? "" : "the output's name";
}

/// Empty if the file, written in this format, reads back the same and without a diagnostic.
inline std::string round_trip_fault(const GraphFile& file, Format format) {
  const std::string text = write_graph(file, format);
  const GraphFile again = read_graph(text);
  // An estimate says that it is one whenever it is read.
  const bool is_quiet = again.diagnostics.size() == (file.graph.traits().estimated ? 1 : 0);
  std::string fault = is_quiet ? difference(file, again) : again.diagnostics.at(0).message;
  if (fault.empty() && again.format != format) fault = "the format";
  return fault.empty() ? fault : fault + ", in:\n" + text;
}

}  // namespace remat::testing
