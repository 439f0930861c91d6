#include "remat/generate.hpp"

#include "bridge/model.hpp"
#include "text/report/graph_file.hpp"

namespace remat::wasm {
namespace {

val shapes(Request& /*request*/) {
  return array(generate::shapes(), [](const generate::Shape& shape) {
    return object({{"name", to_js(shape.name)},
                   {"summary", to_js(shape.summary)},
                   {"sizeUnit", to_js(shape.size_unit)},
                   {"defaultSize", to_js(shape.default_size)},
                   {"minSize", to_js(shape.min_size)},
                   {"maxSize", to_js(shape.max_size)},
                   {"operatorsPerUnit", to_js(shape.operators_per_unit)}});
  });
}

val generate_graph(Request& request) {
  const Arg& args = request.args;
  const std::string name = args["shape"].text();
  const generate::Shape* const shape = generate::find_shape(name);
  if (shape == nullptr) args["shape"].refuse("the name of one of shapes()");
  const auto size =
      args["size"] ? args["size"].integer(shape->min_size, shape->max_size) : shape->default_size;
  const GraphFile file = report::graph_file_of(
      generate::make(name, static_cast<std::int32_t>(size), args["seed"] ? args["seed"].integer() : 1));
  request.new_graph = file.graph;
  return settings_of(file);
}

}  // namespace

EMSCRIPTEN_BINDINGS(generate) {
  export_call("shapes", shapes);
  export_call("generate", generate_graph);
}

}  // namespace remat::wasm
