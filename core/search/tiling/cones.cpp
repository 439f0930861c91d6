#include "search/tiling/cones.hpp"

#include <algorithm>
#include <utility>

#include "graph/sort.hpp"

namespace remat::search {
namespace {

/// A value this many times smaller than the largest is cheap to hold from one tile to the next.
constexpr Bytes kLightPart = 8;

/// Marks the last operators, for as long as the graph is one operator wide or they read only light values.
std::vector<std::uint8_t> find_gathers(const Instance& instance) {
  const Bytes light = std::ranges::max(instance.made) / kLightPart;
  std::vector<std::uint8_t> gathers(instance.count());
  const auto is_sink = [&](Op op) { return instance.readers[op].empty(); };
  const auto is_light = [&](Value value) { return instance.size[value] <= light; };
  const auto is_gather = [&](Op op) { return gathers[op] != 0; };
  bool is_narrow = std::ranges::count_if(std::views::iota(0, instance.count()), is_sink) == 1;
  for (Op op = instance.count(); op-- > 0;) {
    if (instance.inputs[op].empty() || !std::ranges::all_of(instance.readers[op], is_gather)) continue;
    gathers[op] = is_narrow || std::ranges::all_of(instance.reads[op], is_light) ? 1 : 0;
    is_narrow = is_narrow && instance.inputs[op].size() == 1;
  }
  return gathers;
}

}  // namespace

std::optional<Cones> find_cones(const Instance& instance, WorkLimit work) {
  Cones cones{.gathers = find_gathers(instance)};
  const auto is_gather = [&](Op op) { return cones.gathers[op] != 0; };
  std::vector<Op> needed_by(instance.count(), kNone);
  std::vector<Op> cone;
  // The last outputs mostly need the most, so a graph that is not wide is refused at once.
  for (Op output = instance.count(); output-- > 0;) {
    const auto readers = instance.readers[output];
    if (is_gather(output) || (!readers.empty() && std::ranges::none_of(readers, is_gather))) continue;
    cone = {output};
    for (std::size_t next = 0; next < cone.size(); ++next) {
      for (const Op input : instance.inputs[cone[next]]) {
        if (std::exchange(needed_by[input], output) != output) cone.push_back(input);
      }
      work.spend(1 + std::ssize(instance.inputs[cone[next]]));
    }
    if (std::ssize(cone) > instance.count() / 2 || work.exhausted()) return {};
    sort_stably(cones.members.add_row(cone));
  }
  cones.outputs = cones.members.reversed(instance.count());
  return cones;
}

}  // namespace remat::search
