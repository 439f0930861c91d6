#include "allocate/packing.hpp"

#include <algorithm>
#include <numeric>
#include <queue>
#include <tuple>
#include <utility>

#include "graph/sort.hpp"

namespace remat::allocation {
namespace {

/// Lifetimes that nest deeply could be taken off one at a time, in quadratic time. The searches cope with
/// what is left after this many.
constexpr int kMaxDepth = 16;

struct Entry {
  Item item;
  BufferIndex buffer = 0;
};
using Entries = std::vector<Entry>;

/// Gives each entry its sections. A section closes when a lifetime ends and one has begun since the last.
Section find_sections(std::span<const Buffer> buffers, Entries& entries) {
  const auto lifetime = [&](std::int32_t entry) -> const Buffer& { return buffers[entries[entry].buffer]; };
  const auto begins =
      sorted_indices(entries.size(), [&](auto a, auto b) { return lifetime(a).lower < lifetime(b).lower; });
  const auto ends =
      sorted_indices(entries.size(), [&](auto a, auto b) { return lifetime(a).upper < lifetime(b).upper; });
  Section sections = 0;
  auto next = begins.begin();
  for (const std::int32_t ending : ends) {
    if (lifetime(ending).lower == lifetime(ending).upper) continue;
    bool opened = false;
    for (; next != begins.end() && lifetime(*next).lower < lifetime(ending).upper; ++next) {
      if (lifetime(*next).lower == lifetime(*next).upper) continue;
      entries[*next].item.span.begin = sections;
      opened = true;
    }
    if (opened) ++sections;
    entries[ending].item.span.end = sections;
  }
  // A buffer that is never alive meets no other.
  for (Entry& entry : entries) {
    if (buffers[entry.buffer].lower < buffers[entry.buffer].upper) continue;
    entry.item.span = {sections, sections + 1};
    ++sections;
  }
  return sections;
}

void sort_entries(std::span<const Buffer> buffers, Entries& entries) {
  const auto key = [&](std::int32_t at) {
    return std::tie(entries[at].item, buffers[entries[at].buffer].id);
  };
  Entries sorted;
  sorted.reserve(entries.size());
  for (const std::int32_t at :
       sorted_indices(entries.size(), [&](auto a, auto b) { return key(a) < key(b); })) {
    sorted.push_back(entries[at]);
  }
  entries = std::move(sorted);
}

void find_rooms(Entries& entries) {
  Bytes shared = 0;
  for (const Entry& entry : entries) shared = std::gcd(shared, entry.item.alignment);
  for (Entry& entry : entries) entry.item.room = align_up(entry.item.size, shared);
}

/// Of the two directions of time, this takes the one whose sorted items compare lower.
Packing make_packing(std::span<const Buffer> buffers, Entries entries) {
  Packing packing;
  packing.sections = find_sections(buffers, entries);
  find_rooms(entries);
  Entries mirrored = entries;
  for (Entry& entry : mirrored) entry.item.span = entry.item.span.mirrored(packing.sections);
  sort_entries(buffers, entries);
  sort_entries(buffers, mirrored);
  const bool mirror = std::ranges::lexicographical_compare(mirrored, entries, {}, &Entry::item, &Entry::item);
  for (const Entry& entry : mirror ? mirrored : entries) {
    packing.items.push_back(entry.item);
    packing.buffers.push_back(entry.buffer);
  }
  return packing;
}

struct Group {
  Entries entries;
  Bytes base = 0;
  int depth = 0;
};

/// Adds a group for each run of entries whose lifetimes are connected. `whole` must be sorted.
void push_connected(const Group& whole, std::vector<Group>& groups) {
  Section reach = 0;
  for (const Entry& entry : whole.entries) {
    if (entry.item.span.begin >= reach) groups.push_back({{}, whole.base, whole.depth});
    groups.back().entries.push_back(entry);
    reach = std::max(reach, entry.item.span.end);
  }
}

/// Places at the bottom the entries that meet all others, where shifting the rest up keeps them aligned.
/// Returns whether there were any.
bool place_spanning(Group& group, Bytes period, std::span<Bytes> offsets) {
  Section first_end = group.entries.front().item.span.end;
  for (const Entry& entry : group.entries) first_end = std::min(first_end, entry.item.span.end);
  const Section last_begin = group.entries.back().item.span.begin;
  Entries rest;
  for (const Entry& entry : group.entries) {
    const Item& item = entry.item;
    if (item.span.begin < first_end && item.span.end > last_begin && item.size % period == 0) {
      offsets[entry.buffer] = std::exchange(group.base, group.base + item.size);
    } else {
      rest.push_back(entry);
    }
  }
  return std::exchange(group.entries, rest).size() > rest.size();
}

/// Returns the least common multiple of the alignments, or more than any size if that is too large.
Bytes alignment_period(const Entries& entries) {
  Bytes period = 1;
  for (const Entry& entry : entries) {
    const Bytes factor = entry.item.alignment / std::gcd(period, entry.item.alignment);
    if (factor > kMaxValue / period) return kMaxValue + 1;
    period *= factor;
  }
  return period;
}

Entries make_entries(std::span<const Buffer> buffers, std::span<const BufferIndex> members, Bytes alignment) {
  Entries entries;
  for (const BufferIndex index : members) {
    const Buffer& buffer = buffers[index];
    if (buffer.size == 0) continue;
    entries.push_back({{.size = buffer.size, .alignment = std::lcm(buffer.alignment, alignment)}, index});
  }
  return entries;
}

}  // namespace

std::vector<Bytes> Packing::loads() const {
  std::vector<Bytes> loads(sections + 1);
  for (const Item& item : items) {
    loads[item.span.begin] += item.room;
    loads[item.span.end] -= item.room;
  }
  std::partial_sum(loads.begin(), loads.end(), loads.begin());
  loads.pop_back();
  return loads;
}

Bytes Packing::lower_bound() const {
  const std::vector<Bytes> load = loads();
  std::priority_queue<std::pair<Bytes, Section>> padding_until;
  Bytes bound = 0;
  auto next = items.begin();
  for (Section section = 0; section < sections; ++section) {
    for (; next != items.end() && next->span.begin == section; ++next) {
      padding_until.emplace(next->room - next->size, next->span.end);
    }
    while (padding_until.top().second <= section) padding_until.pop();
    bound = std::max(bound, load[section] - padding_until.top().first);
  }
  return bound;
}

Bytes Packing::granularity() const {
  Bytes granularity = 0;
  for (const Item& item : items) granularity = std::gcd(granularity, item.size);
  if (std::ranges::all_of(items, [&](const Item& item) { return granularity % item.alignment == 0; }))
    return granularity;
  for (const Item& item : items) {
    if (item.alignment > 1) granularity = std::gcd(granularity, item.alignment);
  }
  return granularity;
}

Bytes Packing::height(std::span<const Bytes> offsets) const {
  Bytes height = 0;
  for (std::size_t i = 0; i < items.size(); ++i) height = std::max(height, offsets[i] + items[i].size);
  return height;
}

std::vector<Part> split_into_parts(std::span<const Buffer> buffers, std::span<const BufferIndex> members,
                                   Bytes alignment, std::span<Bytes> offsets) {
  const Packing whole = make_packing(buffers, make_entries(buffers, members, alignment));
  Group all;
  for (ItemIndex i = 0; i < whole.size(); ++i) all.entries.push_back({whole.items[i], whole.buffers[i]});
  const Bytes period = alignment_period(all.entries);
  std::vector<Group> groups;
  push_connected(all, groups);
  std::vector<Part> parts;
  while (!groups.empty()) {
    Group group = std::move(groups.back());
    groups.pop_back();
    if (group.depth++ < kMaxDepth && place_spanning(group, period, offsets)) {
      push_connected(group, groups);
    } else {
      parts.push_back({make_packing(buffers, std::move(group.entries)), group.base});
    }
  }
  return parts;
}

}  // namespace remat::allocation
