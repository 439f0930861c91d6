#include "search/anneal/cooling.hpp"

#include <algorithm>

#include "graph/portable_math.hpp"

namespace remat::search {
namespace {

struct Range {
  double low;
  double high;
};

// No one setting suits all graphs, so each walk draws its own from ranges that hold the best ones measured.
constexpr Range kHot{0.03, 0.35};
/// A run ends this many times colder than it starts.
constexpr Range kCooling{6, 60};
/// Relative to the first temperature.
constexpr Range kPrice{0.05, 2};
constexpr Range kMargin{0.5, 16};
constexpr Range kZones{8, 64};
constexpr double kZoneLimit = 256;
/// Past this share of extra time a plan has many peaks, and changes by whole chains: it takes more zones
/// and more heat, up to this many times as much.
constexpr double kTightExtra = 0.2;
constexpr double kMostTightness = 9;
/// Past this many operators there are too few moves to undo what heat does, and zones get slow to measure: it
/// takes less heat and more zones, by up to this factor.
constexpr double kBulkyOps = 8'000;
constexpr double kMostBulk = 4;
constexpr Range kGentleHot{0.015, 0.15};
/// Relative to the natural price.
constexpr Range kGentlePrice{0.3, 2};
constexpr Range kGentleZones{32, 128};
constexpr Range kVariation{0.5, 2};

double draw(Range range, Random& random) {
  return geometric_blend(range.low, range.high, random.unit());
}

std::int32_t as_zones(double count) {
  return static_cast<std::int32_t>(std::clamp(count, kZones.low, kZoneLimit));
}

}  // namespace

Cooling draw_cooling(std::int32_t ops, double extra, Random& random) {
  const double tightness = std::clamp(extra * extra / (kTightExtra * kTightExtra), 1.0, kMostTightness);
  const double bulk = std::clamp(ops / kBulkyOps, 1.0, kMostBulk);
  const double hot = draw(kHot, random) * tightness / bulk;
  return {.hot = hot,
          .cold = hot / draw(kCooling, random),
          .price = hot * draw(kPrice, random),
          .margin = draw(kMargin, random),
          .zones = as_zones(draw(kZones, random) * tightness * bulk)};
}

Cooling draw_gentle_cooling(double natural_price, Random& random) {
  const double hot = draw(kGentleHot, random);
  return {.hot = hot,
          .cold = hot / draw(kCooling, random),
          .price = natural_price * draw(kGentlePrice, random),
          .zones = as_zones(draw(kGentleZones, random))};
}

Cooling vary_cooling(const Cooling& cooling, Random& random) {
  const double hot = cooling.hot * draw(kVariation, random);
  return {.hot = hot,
          .cold = hot / draw(kCooling, random),
          .price = cooling.price * draw(kVariation, random),
          .margin = cooling.margin,
          .zones = as_zones(cooling.zones * draw(kVariation, random))};
}

}  // namespace remat::search
