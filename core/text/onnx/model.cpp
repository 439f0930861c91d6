#include "text/onnx/model.hpp"

#include <algorithm>
#include <bit>

#include "text/onnx/wire.hpp"

// Tags are the field numbers of onnx.proto.

namespace remat::onnx {
namespace {

/// Real numbers decide shapes only as scales and bounds, so more than this are weights.
constexpr std::int64_t kMaxReals = 2 * kMaxRank;

std::int64_t bounded(std::int64_t number) {
  return std::clamp(number, -kMaxValue, kMaxValue);
}

/// Adds the little-endian elements in `bytes`.
void append_raw(std::string_view bytes, Type type, std::vector<double>& values) {
  const std::size_t width = bits_of(type) / 8;
  for (; bytes.size() >= width; bytes.remove_prefix(width)) {
    std::uint64_t bits = 0;
    for (std::size_t i = width; i-- > 0;) bits = (bits << 8U) | static_cast<unsigned char>(bytes[i]);
    if (type == Type::kFloat) {
      values.push_back(std::bit_cast<float>(static_cast<std::uint32_t>(bits)));
    } else if (type == Type::kDouble) {
      values.push_back(std::bit_cast<double>(bits));
    } else {
      values.push_back(stored_as(type, static_cast<double>(static_cast<std::int64_t>(bits))));
    }
  }
}

std::string_view domain_of(std::string_view written) {
  return written == "ai.onnx" ? std::string_view() : written;
}

class Decoder {
 public:
  explicit Decoder(const Limits& limits) : limits_(limits) {}

  Model model(std::string_view bytes) {
    Model model;
    bool has_graph = false;
    fields(bytes, [&](const Field& field) {
      has_graph = has_graph || field.tag == 7;
      // Protobuf merges a second graph into the first.
      if (field.tag == 7) model.graph = body(field.bytes, 0, std::move(model.graph));
      if (field.tag == 8) read_opset(field.bytes, model);
      if (field.tag == 25) model.functions.push_back(function(field.bytes));
    });
    if (!has_graph) throw Invalid("this binary file starts like an ONNX model, but holds no ONNX graph");
    sort_nodes(model.graph);
    for (Function& function : model.functions) sort_nodes(function.body);
    return model;
  }

 private:
  /// Two bytes of a file can stand for a whole structure in memory, so fields are counted.
  void fields(std::string_view message, const std::function<void(const Field&)>& read) {
    for_each_field(message, [&](const Field& field) {
      check_limit(++parts_, limits_.parts, "names, attributes and dimensions");
      read(field);
    });
  }

  void read_integers(const Field& field, Dims& integers) {
    check_limit(parts_ += field.bytes.size(), limits_.parts, "names, attributes and dimensions");
    const std::size_t known = integers.size();
    append_integers(field, integers);
    std::transform(integers.begin() + known, integers.end(), integers.begin() + known, bounded);
  }

  void read_opset(std::string_view bytes, Model& model) {
    std::string_view domain;
    std::int64_t version = 0;
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) domain = domain_of(field.bytes);
      if (field.tag == 2) version = field.number;
    });
    if (domain.empty()) model.opset = version;
  }

  Initializer initializer(std::string_view bytes) {
    Initializer result;
    Tensor& tensor = result.tensor;
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) read_integers(field, tensor.dims);
      if (field.tag == 2) tensor.type = to_type(field.number);
      if (field.tag == 8) result.name = field.bytes;
      if (field.tag == 14) tensor.is_external = field.number == 1;
    });
    check_dims(tensor.dims);
    if (is_foldable(tensor.type) && (!is_real(tensor.type) || tensor.elements() <= kMaxReals))
      read_values(bytes, tensor);
    return result;
  }

  /// There are none if the data is external, or was left out of the outline.
  void read_values(std::string_view bytes, Tensor& tensor) {
    std::vector<double> values;
    Dims integers;
    fields(bytes, [&](const Field& field) {
      if (field.tag == 4) append_raw(field.bytes, Type::kFloat, values);
      if (field.tag == 10) append_raw(field.bytes, Type::kDouble, values);
      if (field.tag == 9) append_raw(field.bytes, tensor.type, values);
      if (field.tag == 5 || field.tag == 7 || field.tag == 11) append_integers(field, integers);
    });
    for (const std::int64_t integer : integers) values.push_back(static_cast<double>(bounded(integer)));
    if (std::ssize(values) != tensor.elements()) return;
    if (values.size() > kMaxReals) {
      kept_values_ += values.size();
      if (kept_values_ > limits_.folded_elements) return;
    }
    tensor.values = std::move(values);
  }

  /// Runtimes make it dense when they load it.
  Initializer sparse_initializer(std::string_view bytes) {
    Initializer result;
    Dims dims;
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) result = initializer(field.bytes);
      if (field.tag == 3) read_integers(field, dims);
    });
    check_dims(dims);
    return {result.name, {result.tensor.type, dims}};
  }

  /// Calls `read` for the fields of the message at field `tag`.
  void fields_of(std::string_view bytes, std::uint32_t tag, const std::function<void(const Field&)>& read) {
    fields(bytes, [&](const Field& field) {
      if (field.tag == tag) fields(field.bytes, read);
    });
  }

  std::vector<Declaration::Dimension> shape(std::string_view bytes) {
    std::vector<Declaration::Dimension> dims;
    fields(bytes, [&](const Field& dim) {
      if (dim.tag != 1) return;
      Declaration::Dimension& dimension = dims.emplace_back();
      fields(dim.bytes, [&](const Field& field) {
        if (field.tag == 1) dimension.size = bounded(field.number);
        if (field.tag == 2) dimension.name = field.bytes;
      });
      check_limit(dims.size(), kMaxRank, "dimensions in a tensor");
    });
    return dims;
  }

  void read_type(std::string_view bytes, Declaration& declaration) {
    fields_of(bytes, 1, [&](const Field& part) {
      if (part.tag == 1) declaration.type = to_type(part.number);
      if (part.tag == 2) declaration.dims = shape(part.bytes);
    });
  }

  Declaration declaration(std::string_view bytes) {
    Declaration result;
    count_tensor();
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) result.name = field.bytes;
      if (field.tag != 2) return;
      read_type(field.bytes, result);
      // An optional tensor counts as one that is there.
      fields_of(field.bytes, 9, [&](const Field& element) { read_type(element.bytes, result); });
    });
    return result;
  }

  Attribute attribute(std::string_view bytes, std::size_t depth) {
    Attribute result;
    check_limit(++attributes_, 4 * limits_.nodes, "attributes");
    fields(bytes, [&](const Field& field) {
      switch (field.tag) {
        case 1:
          result.name = field.bytes;
          break;
        case 2:
        case 7:
          append_raw(field.bytes, Type::kFloat, result.reals);
          break;
        case 3:
        case 8:
          read_integers(field, result.integers);
          break;
        case 4:
          result.text = field.bytes;
          break;
        case 5:
          result.tensor = std::make_unique<Tensor>(initializer(field.bytes).tensor);
          break;
        case 6:
          result.body = std::make_unique<Body>(body(field.bytes, depth + 1));
          break;
        case 21:
          result.refers_to = field.bytes;
          break;
        case 22:
          result.tensor = std::make_unique<Tensor>(sparse_initializer(field.bytes).tensor);
          break;
        default:
          break;
      }
    });
    return result;
  }

  void read_metadata(std::string_view bytes, Node& node) {
    bool wanted = false;
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) wanted = field.bytes == "pkg.torch.onnx.name_scopes";
      if (field.tag == 2 && wanted) node.modules = field.bytes;
    });
  }

  Node node(std::string_view bytes, std::size_t depth) {
    Node result;
    check_limit(++nodes_, limits_.nodes, "nodes");
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) result.inputs.push_back(field.bytes);
      if (field.tag == 2) result.outputs.push_back(field.bytes);
      if (field.tag == 3) result.name = field.bytes;
      if (field.tag == 4) result.type = field.bytes;
      if (field.tag == 5) result.attributes.push_back(attribute(field.bytes, depth));
      if (field.tag == 7) result.domain = domain_of(field.bytes);
      if (field.tag == 8) result.overload = field.bytes;
      if (field.tag == 9) read_metadata(field.bytes, result);
    });
    return result;
  }

  Body body(std::string_view bytes, std::size_t depth, Body result = {}) {
    check_limit(depth, limits_.depth, "nested subgraphs");
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) result.nodes.push_back(node(field.bytes, depth));
      if (field.tag == 5 || field.tag == 15) {
        count_tensor();
        result.initializers.push_back(field.tag == 5 ? initializer(field.bytes)
                                                     : sparse_initializer(field.bytes));
      }
      if (field.tag == 11) result.inputs.push_back(declaration(field.bytes));
      if (field.tag == 12) result.outputs.push_back(declaration(field.bytes));
      if (field.tag == 13) result.inner.push_back(declaration(field.bytes));
    });
    return result;
  }

  Function function(std::string_view bytes) {
    Function result;
    check_limit(++nodes_, limits_.nodes, "nodes");
    fields(bytes, [&](const Field& field) {
      if (field.tag == 1) result.name = field.bytes;
      if (field.tag == 4 || field.tag == 5) {
        count_tensor();
        (field.tag == 4 ? result.body.inputs : result.body.outputs).push_back({field.bytes});
      }
      if (field.tag == 7) result.body.nodes.push_back(node(field.bytes, 1));
      if (field.tag == 10) result.domain = domain_of(field.bytes);
      if (field.tag == 11) result.defaults.push_back(attribute(field.bytes, 1));
      if (field.tag == 12) result.body.inner.push_back(declaration(field.bytes));
      if (field.tag == 13) result.overload = field.bytes;
    });
    return result;
  }

  void count_tensor() { check_limit(++tensors_, 2 * limits_.nodes, "tensors"); }

  const Limits& limits_;
  std::size_t parts_ = 0;
  std::size_t nodes_ = 0;
  std::size_t attributes_ = 0;
  std::size_t tensors_ = 0;
  std::size_t kept_values_ = 0;
};

}  // namespace

Model decode_model(std::string_view bytes, const Limits& limits) {
  return Decoder(limits).model(bytes);
}

}  // namespace remat::onnx
