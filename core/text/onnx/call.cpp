#include "text/onnx/call.hpp"

#include <algorithm>
#include <utility>

#include "text/read/characters.hpp"

namespace remat::onnx {

const Tensor& Call::in(std::size_t input) const {
  if (!has(input)) throw Invalid("it lacks its input " + std::to_string(input + 1));
  return *inputs_[input];
}

const std::vector<double>& Call::values(std::size_t input) const {
  if (in(input).values) return *in(input).values;
  throw Unknown("its shape depends on the values of " + text::cite(node_.inputs[input]) +
                (in(input).is_external ? ", which lie in external data that is not read (onnx.save keeps "
                                         "small tensors in the model unless size_threshold is 0)"
                                       : ""));
}

Dims Call::integers(std::size_t input) const {
  Dims result;
  for (const double value : values(input)) result.push_back(saturated(value));
  return result;
}

const Attribute* Call::attribute(std::string_view name) const {
  const auto found = attributes_.find(name);
  return found == attributes_.end() ? nullptr : found->second;
}

std::int64_t Call::integer(std::string_view name, std::optional<std::int64_t> fallback) const {
  // Some writers leave out a value of zero.
  if (const Attribute* found = attribute(name)) return found->integers.empty() ? 0 : found->integers[0];
  if (!fallback) throw Invalid("it lacks the attribute " + std::string(name));
  return *fallback;
}

Dims Call::list(std::string_view name, const Dims& fallback) const {
  const Attribute* found = attribute(name);
  return found == nullptr || found->integers.empty() ? fallback : found->integers;
}

std::string_view Call::text(std::string_view name) const {
  const Attribute* found = attribute(name);
  return found == nullptr ? std::string_view() : found->text;
}

Type Call::type_in(std::string_view name, Type fallback) const {
  const std::int64_t number = integer(name, 0);
  return number == 0 ? fallback : to_type(number);
}

std::optional<Dims> Call::operand(std::string_view name, std::size_t input) const {
  if (const Attribute* found = attribute(name)) return found->integers;
  return has(input) ? std::optional(integers(input)) : std::nullopt;
}

Tensor& Call::give(Dims dims, std::optional<Type> type) {
  check_dims(dims);
  outputs.push_back({type ? *type : in(0).type, std::move(dims)});
  return outputs.back();
}

bool Call::affords(const Tensor& tensor) {
  constexpr std::int64_t kAlways = 2 * kMaxRank;
  constexpr std::int64_t kNever = 1 << 16;
  const std::int64_t elements = tensor.elements();
  if (!is_foldable(tensor.type) || elements > kNever) return false;
  // Every input may be looked at for each element.
  const std::int64_t cost = elements * std::max<std::int64_t>(std::ssize(inputs_) / 4, 1);
  if (elements <= kAlways) return true;
  if (std::cmp_greater(cost, elements_left_)) return false;
  elements_left_ -= cost;
  return true;
}

void Call::fold(const std::function<double(const Dims&)>& element) {
  Tensor& output = outputs.back();
  const auto is_variable = [](const Tensor* input) { return input != nullptr && !input->values; };
  if (std::ranges::any_of(inputs_, is_variable) || !affords(output)) return;
  std::vector<double> values(output.elements());
  Dims index(output.dims.size());
  for (double& value : values) {
    value = stored_as(output.type, element(index));
    advance(index, output.dims);
  }
  output.values = std::move(values);
}

void Call::keep_values() {
  Tensor& output = outputs.back();
  if (!in(0).values || !affords(output)) return;
  output.values = in(0).values;
  for (double& value : *output.values) value = stored_as(output.type, value);
}

void Call::count_multiply_adds(std::int64_t terms) {
  flops += 2 * static_cast<double>(terms) * static_cast<double>(outputs.back().elements());
}

void require(bool holds, std::string_view otherwise) {
  if (!holds) throw Invalid(std::string(otherwise));
}

std::size_t axis_of(std::int64_t axis, std::size_t rank) {
  const std::int64_t position = axis < 0 ? axis + static_cast<std::int64_t>(rank) : axis;
  if (position < 0 || std::cmp_greater_equal(position, rank))
    throw Invalid("there is no axis " + std::to_string(axis) + " among " + std::to_string(rank));
  return position;
}

Dims part(const Dims& dims, std::size_t begin, std::optional<std::size_t> end) {
  const std::size_t last = end.value_or(dims.size());
  require(begin <= last && last <= dims.size(), "an input has too few dimensions");
  return {dims.begin() + begin, dims.begin() + last};
}

Dims joined(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Dims broadcast(const Dims& a, const Dims& b) {
  if (a.size() < b.size()) return broadcast(b, a);
  Dims result = a;
  for (std::size_t i = 0; i < b.size(); ++i) {
    std::int64_t& dim = result[a.size() - b.size() + i];
    if (dim == 1) dim = b[i];
    if (dim != b[i] && b[i] != 1)
      throw Invalid("the shapes " + dims_text(a) + " and " + dims_text(b) + " do not broadcast");
  }
  return result;
}

std::int64_t exactly_divided(std::int64_t dividend, std::int64_t divisor) {
  if (divisor <= 0 || dividend % divisor != 0)
    throw Invalid(std::to_string(dividend) + " cannot be divided into " + std::to_string(divisor));
  return dividend / divisor;
}

std::int64_t divided_up(std::int64_t dividend, std::int64_t divisor) {
  require(divisor > 0, "a stride or a count is not positive");
  return (dividend / divisor) + (dividend % divisor > 0 ? 1 : 0);
}

double element_at(const Tensor& tensor, const Dims& index) {
  require(index.size() >= tensor.dims.size(), "an input has too many dimensions");
  const std::size_t skipped = index.size() - tensor.dims.size();
  std::int64_t offset = 0;
  for (std::size_t axis = 0; axis < tensor.dims.size(); ++axis) {
    const std::int64_t dim = tensor.dims[axis];
    const std::int64_t position = dim == 1 ? 0 : index[skipped + axis];
    require(position >= 0 && position < dim, "an index is out of range");
    offset = (offset * dim) + position;
  }
  return tensor.values->at(offset);
}

void advance(Dims& index, const Dims& dims) {
  for (std::size_t axis = index.size(); axis-- > 0;) {
    if (++index[axis] != dims[axis]) return;
    index[axis] = 0;
  }
}

}  // namespace remat::onnx
