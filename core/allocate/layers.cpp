#include "allocate/layers.hpp"

#include "allocate/skyline.hpp"
#include "graph/portable_math.hpp"

namespace remat::allocation {
namespace {

constexpr ItemIndex kNoItem = -1;
constexpr std::int64_t kStepsPerValley = 100;

class Layering {
 public:
  Layering(const Packing& packing, const LayerParameters& parameters, std::span<const double> priority,
           WorkLimit& work)
      : packing_(packing),
        skyline_(packing),
        priority_(priority),
        tolerance_(parameters.tolerance),
        fee_(parameters.fee),
        work_(work) {
    for (const Item& item : packing.items) {
      bonus_.push_back(1 + parameters.size_bonus * portable_log(static_cast<double>(item.size)));
    }
    for (Section section = 0; section < packing.sections; ++section) {
      if (!skyline_.crossed(section) || skyline_.floor(section) != skyline_.floor(section - 1))
        pending_.push_back(section);
    }
    work.spend(kStepsPerValley * packing.size());
  }

  std::optional<std::vector<Bytes>> run() {
    while (!pending_.empty()) {
      if (work_.exhausted()) return std::nullopt;
      const Section section = pending_.back();
      pending_.pop_back();
      if (section < 0 || section == packing_.sections || skyline_.remaining(section) == 0) continue;
      const SkylineSegment segment = skyline_.segment_at(section);
      work_.spend(segment.span.width());
      if (segment.is_valley()) fill(segment);
    }
    return skyline_.offsets();
  }

 private:
  /// This is the best row of items that ends by some boundary of the valley. It has a last item only if that
  /// ends right there.
  struct Row {
    double worth = 0;
    ItemIndex last = kNoItem;
  };

  void fill(const SkylineSegment& valley) {
    const Span span = valley.span;
    skyline_.find_inside(span, inside_);
    work_.spend(kStepsPerValley + skyline_.first_item(span.end) - skyline_.first_item(span.begin));
    if (inside_.empty()) {
      skyline_.set_floor(span, valley.lower_wall());
      pending_.push_back(span.begin);
      return;
    }
    weigh(span);
    find_rows(span);
    work_.spend(std::int64_t{4} * span.width() + 4 * std::ssize(inside_));
    for (Section end = span.end; end > span.begin;) {
      const ItemIndex item = rows_[end - span.begin].last;
      if (item != kNoItem) place(item);
      end = item == kNoItem ? end - 1 : packing_.items[item].span.begin;
    }
  }

  void weigh(Span span) {
    // This keeps the emptiest sections from vanishing in the running sum.
    constexpr double kLeastWeight = 1e-6;
    Bytes fullest = 0;
    for (Section s = span.begin; s < span.end; ++s) fullest = std::max(fullest, skyline_.remaining(s));
    const double scale = tolerance_ * static_cast<double>(fullest);
    weight_before_.resize(span.width() + 1);
    for (Section s = span.begin; s < span.end; ++s) {
      const double fullness = scale / (scale + static_cast<double>(fullest - skyline_.remaining(s)));
      const double weight = fullness * fullness * priority_[s] + kLeastWeight;
      weight_before_[s - span.begin + 1] = weight_before_[s - span.begin] + weight;
    }
  }

  /// Solves weighted interval scheduling. Every item is worth something, so the best row is never empty.
  void find_rows(Span span) {
    rows_.assign(span.width() + 1, {});
    auto next = inside_.begin();
    for (Section at = 0; at < span.width(); ++at) {
      for (; next != inside_.end() && packing_.items[*next].span.begin == span.begin + at; ++next) {
        const Section width = packing_.items[*next].span.width();
        const double covered = weight_before_[at + width] - weight_before_[at];
        const double worth = rows_[at].worth + covered * (bonus_[*next] - fee_ / width);
        if (worth >= rows_[at + width].worth) rows_[at + width] = {worth, *next};
      }
      if (rows_[at].worth > rows_[at + 1].worth) rows_[at + 1] = {rows_[at].worth};
    }
  }

  /// New valleys can form beside the item, on it, and where it was the last to join two sections.
  void place(ItemIndex item) {
    const Span span = packing_.items[item].span;
    skyline_.place(item);
    work_.spend(span.width());
    for (Section s = span.begin + 1; s < span.end; ++s) {
      if (!skyline_.crossed(s)) pending_.push_back(s);
    }
    pending_.insert(pending_.end(), {span.end - 1, span.begin, span.end, span.begin - 1});
  }

  const Packing& packing_;
  Skyline skyline_;
  std::span<const double> priority_;
  double tolerance_;
  double fee_;
  std::vector<double> bonus_;
  /// These sections may lie in a valley, and have yet to be looked at.
  std::vector<Section> pending_;
  std::vector<ItemIndex> inside_;
  std::vector<double> weight_before_;
  std::vector<Row> rows_;
  WorkLimit& work_;
};

void raise_priority_above(Bytes level, const Packing& packing, std::span<const Bytes> offsets,
                          std::vector<double>& priority) {
  Section raised_until = 0;
  for (ItemIndex index = 0; index < packing.size(); ++index) {
    const Item& item = packing.items[index];
    if (offsets[index] + item.size <= level) continue;
    for (Section s = std::max(raised_until, item.span.begin); s < item.span.end; ++s) priority[s] *= 2;
    raised_until = std::max(raised_until, item.span.end);
  }
}

}  // namespace

LayerParameters LayerParameters::drawn(Random& random) {
  LayerParameters parameters;
  parameters.tolerance = geometric_blend(0.002, 0.1, random.unit());
  parameters.size_bonus = geometric_blend(0.001, 0.03, random.unit());
  parameters.fee = 0.2 + 0.75 * random.unit();
  return parameters;
}

std::int64_t layering_work(const Packing& packing) {
  constexpr std::int64_t kStepsPerSection = 10;
  std::int64_t work = 0;
  for (const Item& item : packing.items) work += kStepsPerSection * item.span.width();
  return work;
}

std::optional<std::vector<Bytes>> lay_in_layers(const Packing& packing, const LayerParameters& parameters,
                                                std::span<const double> priority, WorkLimit& work) {
  return Layering(packing, parameters, priority, work).run();
}

std::optional<std::vector<Bytes>> refine_in_layers(const Packing& packing, Bytes target, int passes,
                                                   Random& random, WorkLimit& work) {
  std::optional<std::vector<Bytes>> best;
  Bytes best_height = kNoLimit;
  const LayerParameters parameters = LayerParameters::drawn(random);
  std::vector<double> priority(packing.sections, 1);
  for (int pass = 0; pass < passes && best_height > target; ++pass) {
    const auto offsets = lay_in_layers(packing, parameters, priority, work);
    if (!offsets) break;
    if (const Bytes height = packing.height(*offsets); height < best_height) {
      best_height = height;
      best = offsets;
    }
    raise_priority_above(target + (best_height - target) / 2, packing, *offsets, priority);
  }
  return best;
}

}  // namespace remat::allocation
