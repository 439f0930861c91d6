#pragma once

#include "search/chain/chain_builder.hpp"

namespace remat::search {

/// Finds a layer's options. What to keep comes from minimum cuts at every price for memory at which the
/// answer changes; the rest is recomputed just before the backward block needs it.
class ChainBuilder::OptionFinder {
 public:
  OptionFinder(ChainBuilder& builder, const Layer& layer)
      : builder_(builder), steps_(builder.steps_), layer_(layer) {}

  [[nodiscard]] LayerOptions find() &&;

 private:
  /// Adds the options that keep what is best at this price, and returns the fastest.
  Option add_options(double price);
  /// Looks for prices between those of two options (Eisner and Severance, 1976).
  void search_between(const Option& fast, const Option& lean, int depth);
  /// Returns the backward block with its recomputations, or nothing if that takes too many runs. A recomputed
  /// value is dropped again after waiting for `patience` backward steps.
  [[nodiscard]] LayerRuns backward_runs(const std::vector<Step>& recomputed, Step patience);
  Option add_option(LayerRuns back);
  /// Fills `runs` with the forward runs that make the wanted values, and returns their peak.
  Bytes forward_runs(std::span<const Value> wanted, LayerRuns& runs);

  [[nodiscard]] bool is_local(Value value) const { return builder_.is_local_[value] != 0; }
  [[nodiscard]] double cost_of(const LayerRuns& runs) const;
  /// Marks a value as live or dead, and returns whether that changed anything.
  bool set_live(Value value, bool live);
  /// Returns the local values that are live, and marks them as dead.
  std::vector<Value> take_live();

  ChainBuilder& builder_;
  const Instance& steps_;
  const Layer& layer_;
  std::vector<Value> inputs_;
  std::vector<Value> outputs_;
  /// Lists every value that has been set live since the last take_live.
  std::vector<Value> touched_;
  LayerOptions found_;
};

}  // namespace remat::search
