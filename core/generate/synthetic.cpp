#include <algorithm>
#include <utility>

#include "generate/builders.hpp"
#include "graph/random.hpp"

namespace remat::generate {
namespace {

constexpr Bytes kMebibyte = Bytes{1} << 20U;

std::int32_t whole_root(std::int32_t number) {
  std::int32_t root = 1;
  while ((root + 1) * (root + 1) <= number) ++root;
  return root;
}

template <typename T>
T& any_of(std::vector<T>& items, Random& random) {
  return items[random.below(static_cast<std::int32_t>(items.size()))];
}

/// Returns the inputs of each operator of the next layer. Between them they read all of the layer before.
std::vector<std::vector<OpId>> wire_layer(std::vector<std::vector<OpId>>& earlier, std::int32_t width,
                                          Random& random) {
  constexpr std::int32_t kLongestSkip = 30;
  std::vector<std::vector<OpId>> inputs(width);
  if (earlier.empty()) return inputs;
  for (const OpId op : earlier.back()) any_of(inputs, random).push_back(op);
  const auto depth = static_cast<std::int32_t>(earlier.size());
  for (std::vector<OpId>& own : inputs) {
    for (int count = random.between(1, 3); count > 0; --count) own.push_back(any_of(earlier.back(), random));
    if (random.chance(0.4)) {
      own.push_back(any_of(earlier[depth - 1 - random.below(std::min(depth, kLongestSkip))], random));
    }
  }
  return inputs;
}

}  // namespace

Problem chain(std::int32_t layers, std::uint64_t seed) {
  constexpr std::int32_t kLargest = 4;
  Random random(seed);
  Listing listing;
  std::vector<std::pair<Bytes, Time>> costs;
  for (std::int32_t layer = 0; layer <= layers; ++layer) {
    const Bytes size = random.between(2, kLargest) * kMebibyte;
    const Time time = random.between(10, 30);
    costs.emplace_back(size, time);
    listing.add(layer == 0 ? "Input" : 'F' + std::to_string(layer),
                layer == 0 ? std::vector<OpId>{} : std::vector<OpId>{layer - 1}, 0, size, time);
  }
  OpId gradient = listing.add("Loss", {layers}, 0, costs.back().first, 10);
  for (std::int32_t layer = layers; layer > 0; --layer) {
    gradient = listing.add('B' + std::to_string(layer), {gradient, layer - 1}, 0, costs[layer - 1].first,
                           2 * costs[layer].second);
  }
  Problem problem = listing.finish_with_share(50);
  // A checkpoint every root-of-n layers needs about this much, and costs one more forward pass.
  problem.budget = std::min(problem.budget, (2 * whole_root(layers) + 2) * kLargest * kMebibyte);
  return problem;
}

Problem strokes(std::int32_t operators, std::uint64_t seed) {
  constexpr std::int32_t kCloneReach = 3;
  const std::int32_t brushes = std::clamp(operators / 100, 1, 24);
  const std::int32_t layer_count = std::clamp(operators / 8, 2, 160);
  Random random(seed);
  Listing listing;
  const auto add = [&](const std::string& name, std::int32_t number, const std::vector<OpId>& inputs) {
    return listing.add(name + std::to_string(number), inputs, 0, 1, 1);
  };
  for (std::int32_t brush = 0; brush < brushes; ++brush) add("Brush", brush, {});
  // The states of each layer, oldest first. The painter hops among layers, so the file order holds them all.
  std::vector<std::vector<OpId>> layers(layer_count);
  for (std::int32_t layer = 0; layer < layer_count; ++layer) layers[layer] = {add("Layer", layer, {})};
  for (std::int32_t stroke = 0; stroke < operators - brushes - 2 * layer_count + 1; ++stroke) {
    std::vector<OpId>& states = any_of(layers, random);
    std::vector<OpId> inputs = {states.back(), stroke < brushes ? stroke : random.below(brushes)};
    if (states.size() > kCloneReach && random.chance(0.05)) {
      inputs.push_back(*(states.end() - random.between(2, kCloneReach)));
    }
    states.push_back(add("Stroke", stroke, inputs));
  }
  OpId picture = layers[0].back();
  for (std::int32_t layer = 1; layer < layer_count; ++layer) {
    picture = add("Merge", layer, {picture, layers[layer].back()});
  }
  // One layer at a time needs the brushes, the picture so far, the states in reach and the new one.
  return listing.finish(std::max(brushes + kCloneReach + 2, std::min(operators / 100, 100)));
}

Problem layered(std::int32_t operators, std::uint64_t seed) {
  const std::int32_t mean_width = std::min(whole_root(operators) * 2 / 3 + 1, 40);
  Random random(seed);
  Listing listing;
  std::vector<std::vector<OpId>> layers;
  for (std::int32_t made = 0; made < operators - 1;) {
    const std::int32_t width =
        std::min(random.between((mean_width + 1) / 2, mean_width * 3 / 2), operators - 1 - made);
    std::vector<OpId> layer;
    for (const std::vector<OpId>& inputs : wire_layer(layers, width, random)) {
      const Bytes size = random.chance(0.3) ? random.between(2000, 6000) : random.between(50, 2000);
      const Time time = random.between(1, 1000);
      layer.push_back(listing.add("Op" + std::to_string(made++), inputs, 0, size, time));
    }
    layers.push_back(std::move(layer));
  }
  listing.add("Return", layers.back(), 0, 0, 0);
  return listing.finish_with_share(80);
}

}  // namespace remat::generate
