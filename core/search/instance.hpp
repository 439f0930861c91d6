#pragma once

#include <cstdint>
#include <ranges>
#include <vector>

#include "graph/adjacency.hpp"
#include "remat/graph.hpp"

namespace remat::search {

/// Numbers an operator of an Instance, from 0. Inputs come before their readers.
using Op = std::int32_t;
/// Numbers a result of an Instance, from 0, in the order of the operators.
using Value = std::int32_t;
/// Lists the runs of a sequential plan for an Instance.
using Order = std::vector<Op>;

inline constexpr std::int32_t kNone = -1;

/// So many runs at either end of an order stay where they are. Their operators must be `once`.
struct Pins {
  std::int32_t head = 0;
  std::int32_t tail = 0;
};

/// The heuristics plan an Instance, whose operators must all run and whose values have bytes of their own.
/// step_back in evaluate.hpp says what memory a run takes, and reduction.hpp how a Problem gets this form.
struct Instance {
  struct Costs {
    /// A run takes this much on top of what is live before it.
    Bytes step_mem = 0;
    Time time = 0;
    bool once = false;
    /// The operator reads this value, whose size comes off `step_mem` in the run that reads it last.
    Value overwrites = kNone;
  };

  // These are indexed by operator. `reads` lists values, while `inputs` and `readers` list operators.
  Adjacency reads;
  Adjacency inputs;
  Adjacency readers;
  std::vector<Value> first_result{0};
  /// Holds the total size of each operator's results.
  std::vector<Bytes> made;
  std::vector<Bytes> step_mem;
  std::vector<Time> time;
  std::vector<std::uint8_t> once;
  std::vector<Value> overwrites;
  /// Holds the operator that each stands for in whatever the instance was made from, or kNone.
  std::vector<std::int32_t> origin;

  // These are indexed by value.
  std::vector<Bytes> size;
  std::vector<Op> producer;
  /// Lists the operators that read each value, in ascending order.
  Adjacency users;

  /// If set, the last operator only reads the kept outputs, and ends every order; see reduction.hpp.
  bool has_sink = false;

  [[nodiscard]] Op count() const { return reads.size(); }
  [[nodiscard]] Value value_count() const { return first_result.back(); }
  [[nodiscard]] auto results(Op op) const { return std::views::iota(first_result[op], first_result[op + 1]); }
  /// Returns the time of running everything once.
  [[nodiscard]] Time total_time() const;

  /// Appends an operator, which reads the distinct values pushed onto `reads` since the last one.
  Op add(const Costs& costs, std::int32_t from = kNone);
  /// Gives the last operator another result.
  Value add_result(Bytes bytes);
  /// Appends an operator of another instance. `local` gives this instance's value for each of the other's, or
  /// kNone to leave that read out, and receives the new results.
  Op add_copy(const Instance& other, Op op, std::vector<Value>& local);
  /// Fills in `inputs`, `readers` and `users`. Call it once, after adding the last operator.
  void link();
};

/// Returns an instance with an operator for each run. Reads of values that no run makes are left out.
[[nodiscard]] Instance unroll(const Instance& instance, std::span<const Op> runs);

/// Returns the origins of the order's operators, leaving out those that have none.
[[nodiscard]] Order origins(const Instance& instance, const Order& order);

}  // namespace remat::search
