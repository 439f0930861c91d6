#pragma once

#include <string>

#include "remat/graph.hpp"

// Times in the graph's own unit, with as many decimals as they need.
namespace remat::report {

/// Writes a time for programs to read, as in `1234.25`.
[[nodiscard]] std::string exact_time(Time time, TimeScale scale);

/// Writes a time for trace viewers, which count in microseconds. A time with no unit is taken for those.
[[nodiscard]] std::string exact_microseconds(Time time, TimeScale scale);

/// The nearest double to exact_time, also for a time that is not whole.
[[nodiscard]] double in_units(double time, TimeScale scale);

/// `95.7 ms`, to three digits. With no unit, all the digits: `1,234.25`.
[[nodiscard]] std::string duration(Time time, TimeScale scale);

/// `95,668,488 ns (95.7 ms)`, or only the first if the second would say no more.
[[nodiscard]] std::string exact_duration(Time time, TimeScale scale);

}  // namespace remat::report
