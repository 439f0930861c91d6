#include "allocate/exact.hpp"

#include <bit>
#include <limits>

#include "allocate/trail.hpp"
#include "graph/portable_math.hpp"

namespace remat::allocation {
namespace {

constexpr std::int64_t kConflictsPerRestart = 60;

/// Returns a term of Luby's sequence 1, 1, 2, 1, 1, 2, 4, ..., counting from 1. Restarting by it spends equal
/// work on runs of every length.
std::int64_t luby(std::uint32_t index) {
  while (!std::has_single_bit(index + 1)) index -= std::bit_floor(index) - 1;
  return (index + 1) / 2;
}

/// These rules choose the section to branch on. None suits every packing, so each restart draws its own.
enum class BranchingRule : std::uint8_t { kLowest, kActive, kTight, kTightAndActive };
constexpr std::int32_t kRuleCount = 4;

class ExactSearch {
 public:
  ExactSearch(const Packing& packing, Bytes capacity, Random& random, WorkLimit& work)
      : packing_(packing),
        trail_(packing, capacity, work),
        skyline_(trail_.skyline()),
        slack_offset_(0.02 * static_cast<double>(capacity)),
        activity_(packing.sections, 1),
        preference_(packing.size()),
        coverage_(packing.sections + 1),
        random_(random),
        work_(work) {}

  PackingResult run() {
    for (std::uint32_t restart = 1; !work_.exhausted(); ++restart) {
      draw_heuristics();
      for (std::int64_t patience = kConflictsPerRestart * luby(restart);
           patience > 0 && !work_.exhausted();) {
        if (trail_.complete()) return {.offsets = skyline_.offsets()};
        if (step()) continue;
        --patience;
        if (trail_.conflict().full >= 0) ++activity_[trail_.conflict().full];
        if (!trail_.backjump()) return {.impossible = true};
      }
      trail_.clear();
    }
    return {};
  }

 private:
  struct Choice {
    double score = std::numeric_limits<double>::infinity();
    Section section = 0;
    SkylineSegment valley;
  };
  /// This counts the items inside a valley that cover one section, as a change from the section before.
  struct Coverage {
    Bytes room = 0;
    std::int32_t candidates = 0;
  };

  void draw_heuristics() {
    rule_ = static_cast<BranchingRule>(random_.below(kRuleCount));
    flush_preference_ = random_.unit();
    const double size_share = random_.unit();
    for (ItemIndex index = 0; index < packing_.size(); ++index) {
      const Item& item = packing_.items[index];
      preference_[index] = size_share * portable_log(static_cast<double>(item.size)) +
                           (1 - size_share) * portable_log(item.span.width()) + 0.5 * random_.unit();
    }
    work_.spend(std::int64_t{20} * packing_.size());
  }

  /// Makes a forced move if any valley has one, and otherwise a guess. Returns false at a dead end.
  bool step() {
    Choice choice;
    work_.spend(packing_.sections);
    for (Section next = 0; next < packing_.sections;) {
      if (skyline_.remaining(next) == 0) {
        ++next;
        continue;
      }
      const SkylineSegment segment = skyline_.segment_at(next);
      next = segment.span.end;
      if (!segment.is_valley()) continue;
      skyline_.find_inside(segment.span, inside_);
      work_.spend(2 * segment.span.width() + skyline_.first_item(next) -
                  skyline_.first_item(segment.span.begin));
      if (const auto spanning = spanning_item(segment)) return trail_.force(*spanning);
      const Bytes least_candidate = count_coverage(segment);
      if (least_candidate == kNoLimit) return trail_.close_valley(segment, inside_);
      if (!rate_sections(segment, least_candidate, choice)) return false;
    }
    return trail_.guess(best_candidate(choice));
  }

  /// An item that meets all the others left in a level, independent stretch may as well go first.
  [[nodiscard]] std::optional<ItemIndex> spanning_item(const SkylineSegment& valley) const {
    if (valley.lower_wall() != kNoLimit) return std::nullopt;
    for (const ItemIndex item : inside_) {
      if (packing_.items[item].span == valley.span && trail_.commutes(item)) return item;
    }
    return std::nullopt;
  }

  /// Returns the least room of an item that may rest on the floor.
  Bytes count_coverage(const SkylineSegment& valley) {
    std::fill(coverage_.begin() + valley.span.begin, coverage_.begin() + valley.span.end + 1, Coverage{});
    Bytes least = kNoLimit;
    for (const ItemIndex index : inside_) {
      const Item& item = packing_.items[index];
      coverage_[item.span.begin].room += item.room;
      coverage_[item.span.end].room -= item.room;
      if (!trail_.may_rest(index, valley.floor)) continue;
      ++coverage_[item.span.begin].candidates;
      --coverage_[item.span.end].candidates;
      least = std::min(least, item.room);
    }
    return least;
  }

  /// Lets the valley's sections compete for the choice. Returns false if one of them cannot afford the space
  /// that must stay empty in it.
  bool rate_sections(const SkylineSegment& valley, Bytes least_candidate, Choice& choice) {
    const Bytes depth = valley.lower_wall() - valley.floor;
    const Bytes least_gap = std::min(depth, least_candidate);
    Coverage coverage;
    for (Section s = valley.span.begin; s < valley.span.end; ++s) {
      coverage.room += coverage_[s].room;
      coverage.candidates += coverage_[s].candidates;
      const Bytes slack = trail_.slack(s);
      const std::int32_t options = coverage.candidates + (slack >= least_gap ? 1 : 0);
      if (options == 0 || (valley.lower_wall() != kNoLimit && coverage.room + slack < depth)) {
        return trail_.fail({valley.with_walls(), s});
      }
      if (coverage.candidates == 0) continue;
      const double score = options == 1 ? -1 : rate(s, options, slack);
      if (score < choice.score) choice = {score, s, valley};
    }
    return true;
  }

  [[nodiscard]] double rate(Section section, double options, Bytes slack) const {
    const double ease = options * (static_cast<double>(slack) + slack_offset_);
    switch (rule_) {
      case BranchingRule::kLowest:
        return static_cast<double>(skyline_.floor(section)) + 1 - 1 / options;
      case BranchingRule::kActive:
        return options / activity_[section];
      case BranchingRule::kTight:
        return ease;
      case BranchingRule::kTightAndActive:
        break;
    }
    return ease / activity_[section];
  }

  /// Favours items that reach the valley's walls, and more so those that end level with them.
  ItemIndex best_candidate(const Choice& choice) {
    const SkylineSegment& valley = choice.valley;
    ItemIndex best = 0;
    double best_preference = -1;
    for (const ItemIndex index : trail_.covering(choice.section)) {
      if (!trail_.may_rest(index, valley.floor)) continue;
      const Item& item = packing_.items[index];
      const auto fit = [&](bool reaches, Bytes wall) {
        return !reaches ? 0 : valley.floor + item.room == wall ? 2 : 1;
      };
      const int flush = fit(item.span.begin == valley.span.begin, valley.left) +
                        fit(item.span.end == valley.span.end, valley.right);
      const double preference = preference_[index] + flush_preference_ * flush;
      if (preference > best_preference) {
        best_preference = preference;
        best = index;
      }
    }
    work_.spend(std::ssize(trail_.covering(choice.section)));
    return best;
  }

  const Packing& packing_;
  Trail trail_;
  const Skyline& skyline_;
  /// Adding this to the slack lets the number of options still matter among sections that have hardly any.
  double slack_offset_;
  /// This counts how often each section has run out of room, over all restarts.
  std::vector<double> activity_;
  BranchingRule rule_ = BranchingRule::kLowest;
  std::vector<double> preference_;
  double flush_preference_ = 0;
  std::vector<ItemIndex> inside_;
  std::vector<Coverage> coverage_;
  Random& random_;
  WorkLimit& work_;
};

}  // namespace

bool suits_exact_search(const Packing& packing) {
  constexpr std::int64_t kMaxStepsPerDescent = 40'000'000;
  constexpr std::int64_t kMaxMeetingPairs = 2'000'000;
  if (std::int64_t{packing.size()} * packing.sections > kMaxStepsPerDescent) return false;
  const Skyline skyline(packing);
  std::int64_t pairs = 0;
  for (ItemIndex item = 0; item < packing.size(); ++item) {
    pairs += skyline.first_item(packing.items[item].span.end) - item - 1;
  }
  return pairs <= kMaxMeetingPairs;
}

PackingResult search_exactly(const Packing& packing, Bytes capacity, Random& random, WorkLimit& work) {
  return ExactSearch(packing, capacity, random, work).run();
}

}  // namespace remat::allocation
