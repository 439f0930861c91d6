#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "remat/read.hpp"
#include "text/onnx/model.hpp"

namespace remat::onnx {

/// Holds the sizes that a model leaves open, and those given to them. A dimension with no name is called
/// after its tensor and axis, as in `x.0`.
class FreeDimensions {
 public:
  struct Resolved {
    /// Meaningless if anything is missing.
    Tensor tensor;
    std::vector<std::string> missing;
  };

  explicit FreeDimensions(const ReadOptions& options) : options_(options) {}

  /// Call this first: a formula follows from the names that the inputs have by themselves.
  void learn_names(std::span<const Declaration> inputs);
  /// With no dimensions declared, the tensor has as many as the user gives. The result follows the free
  /// dimensions if it has any.
  [[nodiscard]] Resolved resolve(const Declaration& declaration);
  /// Replaces fixed dimensions by those that the user gives for their axes. Returns whether there were any.
  bool correct(std::string_view tensor, Dims& dims);
  /// Returns the size given to this name, which the user is offered from now on.
  std::optional<std::int64_t> ask(const std::string& name);

  /// Returns the words that ask for these sizes in a message: `--dim batch=N`, or the names if there is no
  /// such flag.
  [[nodiscard]] std::string request(std::span<const std::string> names);
  /// Returns the names that a message asks for in this way.
  [[nodiscard]] std::vector<std::string> requested_in(std::string_view message) const;

  /// Those asked for so far, in order.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  [[nodiscard]] bool is_given(const std::string& name) const { return options_.dims.contains(name); }

 private:
  struct Request {
    std::string text;
    std::vector<std::string> names;
  };

  std::optional<std::int64_t> size_of(const std::string& name, std::vector<std::string>& missing);

  const ReadOptions& options_;
  std::vector<Request> requests_;
  std::set<std::string, std::less<>> input_names_;
  std::vector<std::string> names_;
};

[[nodiscard]] std::string axis_name(std::string_view tensor, std::size_t axis);
/// Tells whether any tensor of the body or its subgraphs has a free dimension of this name.
[[nodiscard]] bool declares(const Body& body, const std::string& name);

}  // namespace remat::onnx
