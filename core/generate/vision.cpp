#include <algorithm>
#include <string>

#include "generate/tape.hpp"

namespace remat::generate {
namespace {

constexpr std::int32_t kStages = 4;

/// Describes a batch of square feature maps.
struct Image {
  Tensor tensor = 0;
  std::int64_t channels = 0;
  std::int64_t side = 0;
};

/// A convolution and the normalisation after it. Without weights it is frozen.
struct Unit {
  std::int64_t channels = 0;
  std::int64_t side = 0;
  std::int64_t kernel = 3;
  std::optional<Weight> filter;
  std::optional<Weight> scale;
};

class ImageTape : public Tape {
 public:
  ImageTape(std::uint64_t seed, std::int64_t batch) : Tape(seed), batch_(batch) {}

  Image load(std::string_view name, std::int64_t channels, std::int64_t side) {
    return {input(name, dims_of(channels, side)), channels, side};
  }
  Unit unit(std::int64_t from, std::int64_t channels, std::int64_t side, std::int64_t kernel) {
    return {channels, side, kernel, weight({{channels, from, kernel, kernel}}), weight({{2, channels}})};
  }
  Image convolve(Image x, const Unit& unit) {
    const Dims size = dims_of(unit.channels, unit.side);
    const std::int64_t fan_in = x.channels * unit.kernel * unit.kernel;
    const std::int64_t workspace = unit.kernel > 1 ? size.elements() / 4 : 0;
    return {linear("Conv", x.tensor, size, fan_in, unit.filter, workspace), unit.channels, unit.side};
  }
  Image convolve(Image x, std::int64_t channels, std::int64_t side, std::int64_t kernel) {
    return convolve(x, {channels, side, kernel, weight({{channels, x.channels, kernel, kernel}})});
  }
  Image norm(Image x) {
    return {normalize("BatchNorm", x.tensor, weight({{2, x.channels}})), x.channels, x.side};
  }
  Image relu(Image x) { return {map("Relu", {x.tensor}, Saves::kOutput), x.channels, x.side}; }
  Image activate(Image x, const Unit& unit) {
    x = convolve(x, unit);
    return relu({normalize("BatchNorm", x.tensor, unit.scale), x.channels, x.side});
  }
  Image activate(Image x, std::int64_t channels, std::int64_t side, std::int64_t kernel) {
    return activate(x, unit(x.channels, channels, side, kernel));
  }
  Image resize(std::string_view name, Image x, std::int64_t side, Saves saves) {
    return {apply({name, {x.tensor}, dims_of(x.channels, side), saves}), x.channels, side};
  }
  Image join(const std::vector<Image>& parts) {
    std::vector<Tensor> tensors;
    std::int64_t channels = 0;
    for (const Image& part : parts) {
      tensors.push_back(part.tensor);
      channels += part.channels;
    }
    return parts.size() == 1 ? parts[0] : Image{concat(tensors), channels, parts[0].side};
  }

  Image stem() {
    enter("stem");
    return resize("MaxPool", activate(load("Images", 3, 224), 64, 112, 7), 56, Saves::kInputs);
  }
  Problem classify(Image x) {
    constexpr std::int64_t kClasses = 1000;
    enter("head");
    x = resize("AvgPool", x, 1, Saves::kNothing);
    return train(
        loss(linear("Dense", x.tensor, {{batch_, kClasses}}, x.channels, weight({{kClasses, x.channels}}))));
  }

 private:
  [[nodiscard]] Dims dims_of(std::int64_t channels, std::int64_t side) const {
    return {{batch_, channels, side, side}};
  }

  std::int64_t batch_;
};

/// Spreads the items evenly over the stages, each of which has half the side of the one before.
std::int32_t stage_of(std::int32_t item, std::int32_t count) {
  return item * kStages / std::max(count, kStages);
}

}  // namespace

Problem resnet(std::int32_t blocks, std::uint64_t seed) {
  ImageTape tape(seed, 64);
  Image x = tape.stem();
  for (std::int32_t block = 0; block < blocks; ++block) {
    const std::int64_t scale = std::int64_t{1} << stage_of(block, blocks);
    const std::int64_t width = 64 * scale;
    const std::int64_t side = 56 / scale;
    tape.enter("stage" + std::to_string(stage_of(block, blocks) + 1) + ".block" + std::to_string(block));
    Image y = tape.activate(tape.activate(x, width, x.side, 1), width, side, 3);
    y = tape.norm(tape.convolve(y, 4 * width, side, 1));
    if (x.channels != y.channels) x = tape.norm(tape.convolve(x, y.channels, side, 1));
    x = tape.relu({tape.add(x.tensor, y.tensor), y.channels, side});
  }
  return tape.classify(x);
}

Problem densenet(std::int32_t layers, std::uint64_t seed) {
  constexpr std::int32_t kLayersPerBlock = 8;
  constexpr std::int64_t kGrowth = 32;
  ImageTape tape(seed, 64);
  std::vector<Image> features = {tape.stem()};
  for (std::int32_t layer = 0; layer < layers; ++layer) {
    const std::string block = "block" + std::to_string(layer / kLayersPerBlock);
    if (layer > 0 && layer % kLayersPerBlock == 0) {
      tape.enter(block + ".transition");
      Image x = tape.relu(tape.norm(tape.join(features)));
      x = tape.convolve(x, x.channels / 2, x.side, 1);
      features = {tape.resize("AvgPool", x, 56 / (1 << stage_of(layer, layers)), Saves::kNothing)};
    }
    tape.enter(block + ".layer" + std::to_string(layer % kLayersPerBlock));
    Image x = tape.relu(tape.norm(tape.join(features)));
    x = tape.activate(x, 4 * kGrowth, x.side, 1);
    features.push_back(tape.convolve(x, kGrowth, x.side, 3));
  }
  tape.enter("head");
  return tape.classify(tape.relu(tape.norm(tape.join(features))));
}

Problem unet(std::int32_t convolutions, std::uint64_t seed) {
  ImageTape tape(seed, 8);
  const auto level = [&](Image x, std::int64_t channels) {
    for (std::int32_t i = 0; i < convolutions; ++i) x = tape.activate(x, channels, x.side, 3);
    return x;
  };
  std::vector<Image> skips;
  tape.enter("encoder.0");
  Image x = level(tape.load("Images", 3, 256), 32);
  for (std::int32_t stage = 0; stage < kStages; ++stage) {
    skips.push_back(x);
    tape.enter(stage + 1 == kStages ? "middle" : "encoder." + std::to_string(stage + 1));
    x = level(tape.resize("MaxPool", x, x.side / 2, Saves::kInputs), 2 * x.channels);
  }
  for (; !skips.empty(); skips.pop_back()) {
    const Image skip = skips.back();
    tape.enter("decoder." + std::to_string(skips.size() - 1));
    x = level(tape.join({skip, tape.convolve(x, skip.channels, skip.side, 2)}), skip.channels);
  }
  tape.enter("head");
  return tape.train(tape.loss(tape.convolve(x, 2, x.side, 1).tensor));
}

Problem gan(std::int32_t layers, std::uint64_t seed) {
  ImageTape tape(seed, 128);
  tape.enter("generator");
  Image fake = tape.load("Noise", 128, 1);
  std::vector<Unit> critic;
  for (std::int32_t layer = 0; layer < layers; ++layer) {
    const std::int64_t scale = std::int64_t{1} << stage_of(layer, layers);
    tape.enter("generator." + std::to_string(layer));
    fake = tape.activate(fake, 512 / scale, 8 * scale, 3);
    critic.push_back(tape.unit(critic.empty() ? 3 : critic.back().channels, 64 * scale, 32 / scale, 3));
  }
  tape.enter("generator.head");
  fake = tape.convolve(fake, 3, 64, 3);
  fake.tensor = tape.map("Tanh", {fake.tensor}, Saves::kOutput);

  const auto judge = [&](Image x, bool learns) {
    for (std::int32_t layer = 0; layer < layers; ++layer) {
      const Unit& unit = critic[layer];
      tape.enter("discriminator." + std::to_string(layer));
      x = tape.activate(x, learns ? unit : Unit{unit.channels, unit.side});
    }
    tape.enter("loss");
    return tape.loss(x.tensor);
  };
  const Tensor generator_loss = judge(fake, false);
  const Tensor fake_loss = judge({tape.detach(fake.tensor), fake.channels, fake.side}, true);
  tape.enter("discriminator");
  const Tensor real_loss = judge(tape.load("Images", 3, 64), true);
  return tape.train(tape.add(generator_loss, tape.add(fake_loss, real_loss)));
}

}  // namespace remat::generate
