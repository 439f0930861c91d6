#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string>
#include <vector>

#include "remat/control.hpp"

// The challenge's own entry point. This header alone puts names outside namespace remat, so that the
// statement's examples compile as they are written.

namespace remat::challenge {

struct Node;

/// Reads like a std::vector<Node>, but copies share their contents, so copying a Node never copies its
/// ancestry.
class NodeList {
 public:
  NodeList() = default;
  NodeList(std::initializer_list<Node> nodes);
  NodeList(std::vector<Node> nodes);          // NOLINT(*-explicit-*): it stands in for a vector.
  operator const std::vector<Node>&() const;  // NOLINT(*-explicit-*)

  [[nodiscard]] const Node* begin() const;
  [[nodiscard]] const Node* end() const;
  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool empty() const { return size() == 0; }
  const Node& operator[](std::size_t index) const;
  /// Appends to this list alone, and leaves its copies as they were.
  void push_back(Node node);

 private:
  struct Storage;
  std::shared_ptr<Storage> storage_;
};

/// Tells apart nodes that share a name. It differs for every Node that is made, and copies keep it.
class NodeIdentity {
 public:
  NodeIdentity() noexcept;
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_;
};

struct Node {
  std::string name;
  NodeList inputs;
  std::int64_t run_mem = 0;
  std::int64_t output_mem = 0;
  std::int64_t time_cost = 0;
  NodeIdentity identity = {};
};

/// Returns the fastest order found that produces the output within `total_memory` by the overlap rule. A node
/// that is recomputed appears again; one that the output does not need does not appear.
///
/// An input stands for the node in `all_nodes` that it was copied from, or else the only one with its name.
/// Throws std::invalid_argument if the nodes are not a graph with that output, and std::runtime_error,
/// naming a budget that works, if no order is found.
// NOLINTNEXTLINE(readability-identifier-naming): the challenge names it.
[[nodiscard]] std::vector<Node> ExecuteOrder(const std::vector<Node>& all_nodes,
                                             const std::string& output_name, std::int64_t total_memory,
                                             const SearchOptions& options = {});

}  // namespace remat::challenge

// NOLINTBEGIN(google-global-names-in-headers, misc-unused-using-decls)
using remat::challenge::ExecuteOrder;
using remat::challenge::Node;
// NOLINTEND(google-global-names-in-headers, misc-unused-using-decls)
