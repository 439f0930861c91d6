#include "remat/generate.hpp"

#include <filesystem>
#include <limits>

#include "cli/input.hpp"
#include "text/read/names.hpp"
#include "text/report/graph_file.hpp"

namespace remat::cli {
namespace {

GraphFile generated(const Arguments& arguments, const std::string& name, std::uint64_t seed) {
  const auto size = arguments.integer("--size");
  const auto operators = arguments.integer("--operators");
  std::int32_t fallback = 0;
  if (const generate::Shape* const shape = generate::find_shape(name)) {
    fallback = operators ? shape->size_for(static_cast<std::int32_t>(*operators)) : shape->default_size;
  }
  return report::graph_file_of(
      generate::make(name, static_cast<std::int32_t>(size.value_or(fallback)), seed));
}

void shuffle(GraphFile& file, std::uint64_t seed) {
  const std::optional<OpIndex> output =
      file.output ? text::find_output(file.graph, *file.output) : std::nullopt;
  const generate::Shuffled shuffled = generate::shuffle(file.graph, seed);
  file.graph = shuffled.graph;
  if (output) file.output = std::string(file.graph.name(shuffled.position[*output]));
}

Exit run_generate(const Arguments& arguments) {
  const Output output(arguments);
  const std::string name = arguments.text("SHAPE", "");
  const auto seed = static_cast<std::uint64_t>(arguments.integer("--seed").value_or(1));
  std::error_code ignored;
  const bool from_file = arguments.has("--shuffle") && generate::find_shape(name) == nullptr &&
                         (name == "-" || std::filesystem::exists(name, ignored));
  if (from_file && (arguments.has("--size") || arguments.has("--operators"))) {
    throw UsageError("a size applies to a shape, not to a file");
  }
  GraphFile file = from_file ? load_graph(read_file(name), arguments) : generated(arguments, name, seed);
  if (arguments.has("--shuffle")) shuffle(file, seed);
  const Format format = parse_format(output.format("challenge")).value_or(Format::kChallenge);
  if (from_file) report_diagnostics(name, check_writable(file.graph, format));
  output.write([&](report::Writer& out) { out << write_graph(file, format); });
  return Exit::kDone;
}

std::string shape_list() {
  constexpr std::size_t kNameWidth = 11;
  std::string list = "SHAPES (with the default size):";
  for (const generate::Shape& shape : generate::shapes()) {
    list.append("\n  ").append(shape.name).append(kNameWidth - shape.name.size(), ' ').append(shape.summary);
    if (shape.size_unit.empty()) continue;
    list += " (" + std::to_string(shape.default_size) + " " + std::string(shape.size_unit) + ")";
  }
  return list + "\nOnly --format json has the networks' modules, shapes and time unit.";
}

}  // namespace

Command generate_command() {
  constexpr double kMost = std::numeric_limits<std::int32_t>::max();
  const Flags flags = {
      {"SHAPE", "", "One of the shapes below; with --shuffle, also a graph file or -"},
      number_flag("--size", "N", "The size, in the shape's own unit", {.most = kMost}),
      {.name = "--operators",
       .value = "N",
       .help = "The size that comes nearest to this many operators",
       .numbers = Numbers{.least = 1, .most = kMost},
       .excludes = "--size"},
      number_flag("--seed", "N", "Seed of the graph and of the shuffle (1)", {.most = kMaxValue}),
      {"--shuffle", "", "Rename and renumber the operators and list them in another valid order"},
  };
  return {"generate", "Write an example graph, with a budget",
          flags + output_flags("challenge|named|json|dot|listing"), run_generate, shape_list()};
}

}  // namespace remat::cli
