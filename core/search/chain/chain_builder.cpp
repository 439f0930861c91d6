#include "search/chain/chain_builder.hpp"

#include <limits>
#include <numeric>

#include "graph/random.hpp"
#include "search/chain/option_finder.hpp"

namespace remat::search {
namespace {

constexpr std::int32_t kNoLayer = std::numeric_limits<std::int32_t>::max();

}  // namespace

ChainBuilder::ChainBuilder(const Timeline& line)
    : line_(line),
      steps_(line.steps),
      cut_(steps_),
      layer_of_(line.size()),
      is_local_(steps_.value_count()),
      first_layer_(steps_.value_count(), kNoLayer),
      is_live_(steps_.value_count()),
      held_until_(line.size()) {}

std::vector<Link> ChainBuilder::build(std::span<const Layer> layers) {
  classify(layers);
  const std::vector<Bytes> ambient = ambient_memory(layers);
  std::vector<Link> links;
  links.reserve(layers.size());
  for (const Layer& layer : layers) {
    const auto [entry, is_new] = by_hash_.try_emplace(hash_of(layer));
    if (is_new) entry->second = OptionFinder(*this, layer).find();
    links.push_back({&entry->second, ambient[links.size()]});
  }
  for (Step step = layers.front().forward_begin; step < layers.back().forward_end; ++step) {
    for (const Value value : steps_.reads[step]) first_layer_[value] = kNoLayer;
  }
  return links;
}

void ChainBuilder::classify(std::span<const Layer> layers) {
  for (std::int32_t index = 0; const Layer& layer : layers) {
    for_each_step(layer, [&](Step step) { layer_of_[step] = index; });
    ++index;
  }
  for (const Value value : line_.values(layers.front().forward_begin, layers.back().forward_end)) {
    const Step step = steps_.producer[value];
    const auto is_near = [&](Step user) {
      return user < layers.front().backward_end && layer_of_[user] >= layer_of_[step] &&
             layer_of_[user] <= layer_of_[step] + 1;
    };
    const bool is_local =
        steps_.once[step] == 0 && steps_.size[value] > 0 && std::ranges::all_of(steps_.users[value], is_near);
    is_local_[value] = is_local ? 1 : 0;
  }
}

std::vector<Bytes> ChainBuilder::ambient_memory(std::span<const Layer> layers) {
  const Step turn = layers.back().forward_end;
  const auto last_layer = static_cast<std::int32_t>(layers.size()) - 1;
  // This first holds how each layer's figure differs from the timeline's, as changes from the layer before.
  std::vector<Bytes> ambient(layers.size() + 1);
  for (Step step = layers.front().forward_begin; step < turn; ++step) {
    bool may_repeat = false;
    for (const Value value : steps_.results(step)) {
      if (is_local_[value] == 0) continue;
      may_repeat = true;
      if (const Step last = line_.last_read(value); last >= turn)
        ambient[layer_of_[last] + 1] -= steps_.size[value];
    }
    for (const Value value : steps_.reads[step]) {
      const Step last = line_.last_read(value);
      if (!may_repeat || is_local_[value] != 0 || first_layer_[value] != kNoLayer) continue;
      const std::int32_t first = first_layer_[value] = layer_of_[step];
      if (last >= layers[first].backward_end) continue;
      ambient[first] += steps_.size[value];
      ambient[(last < turn ? last_layer : layer_of_[last]) + 1] -= steps_.size[value];
    }
  }
  std::partial_sum(ambient.begin(), ambient.end(), ambient.begin());
  for (std::size_t index = 0; index < layers.size(); ++index) {
    ambient[index] += line_.profile.live[layers[index].backward_end];
  }
  return ambient;
}

bool ChainBuilder::is_output(Value value) const {
  const std::int32_t own = layer_of_[steps_.producer[value]];
  return std::ranges::any_of(steps_.users[value], [&](Step user) { return layer_of_[user] > own; });
}

bool ChainBuilder::frees(Step step, Value value) const {
  return line_.last_read(value) == step && first_layer_[value] > layer_of_[step];
}

std::uint64_t ChainBuilder::hash_of(const Layer& layer) const {
  std::uint64_t hash = mix(layer.forward_end - layer.forward_begin);
  const auto add = [&hash](auto... parts) { ((hash = mix(hash, static_cast<std::uint64_t>(parts))), ...); };
  for_each_step(layer, [&](Step step) {
    add(steps_.time[step], steps_.step_mem[step]);
    for (const Value value : steps_.results(step)) {
      const bool is_local = is_local_[value] != 0;
      add(steps_.size[value], is_local, is_local ? is_output(value) : steps_.users[value].empty());
    }
    for (const Value value : steps_.reads[step]) {
      if (is_local_[value] != 0) add(value - steps_.first_result[layer.forward_begin]);
      if (is_local_[value] != 0 || frees(step, value))
        add(steps_.size[value], value == steps_.overwrites[step]);
    }
  });
  return hash;
}

}  // namespace remat::search
