#include "remat/breakdown.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <tuple>
#include <utility>

#include "graph/sort.hpp"

namespace remat {
namespace {

/// Every level repeats the path above it, so a deeper path counts as one module from here on.
constexpr int kDeepestModule = 32;
constexpr std::size_t kNowhere = std::string_view::npos;

/// Replays the runs of the plan that can be made, one after another.
Lifetimes in_sequence(Problem problem, std::vector<OpIndex> ops) {
  problem.lanes = 1;
  return lifetimes(problem, {.ops = std::move(ops)});
}

/// Calls `visit` with each result that takes memory as a run of a sequential plan starts.
template <typename Visit>
void for_each_alive(const Graph& graph, const Lifetimes& lives, RunIndex run, Visit visit) {
  for (const Copy& copy : std::span(lives.copies).first(lives.copy_begin[run])) {
    const bool alive = copy.freed_by == kNeverFreed || copy.freed_by >= run;
    if (alive && graph.result_bytes(copy.result) > 0) visit(copy.result);
  }
}

struct Tally {
  std::int32_t runs = 0;
  Bytes kept = 0;
  Bytes saved = 0;
  Time paid_time = 0;
};

/// A plan may hold many copies of a result, so sums are capped.
void add_capped(std::int64_t& total, std::int64_t part) {
  total = std::clamp(total + part, -kMaxValue, kMaxValue);
}

void add(BreakdownRow& row, const Tally& op, Time time_cost) {
  ++row.operators;
  row.recomputed_operators += op.runs > 1 ? 1 : 0;
  row.recomputations += op.runs - 1;
  add_capped(row.kept, op.kept);
  add_capped(row.saved, op.saved);
  row.base_time += time_cost;
  row.paid_time += op.paid_time;
}

class RowTable {
 public:
  /// Adds the row if it is new. The name must outlive the table.
  std::int32_t find(std::string_view name, std::optional<std::int32_t> parent = {}) {
    const auto [entry, is_new] = positions_.try_emplace(name, static_cast<std::int32_t>(rows.size()));
    if (is_new) rows.push_back({std::string(name), parent});
    return entry->second;
  }

  /// Returns the module's row, and adds the rows of the modules around it if they are new.
  std::int32_t find_module(std::string_view scope) {
    if (const auto known = positions_.find(scope); known != positions_.end()) return known->second;
    std::optional<std::int32_t> parent;
    std::size_t dot = 0;
    for (int depth = 1; depth < kDeepestModule && (dot = scope.find('.', dot + 1)) != kNowhere; ++depth) {
      parent = find(scope.substr(0, dot), parent);
    }
    return find(scope, parent);
  }

  std::vector<BreakdownRow> rows;

 private:
  std::map<std::string_view, std::int32_t> positions_;
};

/// Puts each module right before those inside it. Parents come before their children already.
std::vector<BreakdownRow> as_outline(std::vector<BreakdownRow> rows) {
  std::vector<std::int32_t> extent(rows.size(), 1);
  for (std::size_t row = rows.size(); row-- > 0;) {
    if (rows[row].parent) extent[*rows[row].parent] += extent[row];
  }
  std::vector<BreakdownRow> outline(rows.size());
  std::vector<std::int32_t> position(rows.size());
  std::vector<std::int32_t> next_inside(rows.size());
  std::int32_t next_at_top = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::optional<std::int32_t>& parent = rows[row].parent;
    std::int32_t& next = parent ? next_inside[*parent] : next_at_top;
    position[row] = std::exchange(next, next + extent[row]);
    next_inside[row] = position[row] + 1;
    if (parent) parent = position[*parent];
    outline[position[row]] = std::move(rows[row]);
  }
  return outline;
}

constexpr std::string_view kDigits = "0123456789";

/// Returns the 8 of a path that ends in ".piece 2 of 8", and otherwise 0.
std::int32_t piece_count(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('.') + 1);
  const std::size_t count_at = name.find_last_not_of(kDigits) + 1;
  std::int32_t count = 0;
  if (name.starts_with("piece ") && name.substr(0, count_at).ends_with(" of ")) {
    std::from_chars(name.data() + count_at, name.data() + name.size(), count);
  }
  return count;
}

/// Replaces each part that is a number with "*".
std::string any_layer(std::string_view path) {
  std::string pattern;
  for (std::size_t start = 0; start <= path.size();) {
    const std::string_view part = path.substr(start, path.find('.', start) - start);
    if (start > 0) pattern += '.';
    pattern += !part.empty() && part.find_first_not_of(kDigits) == kNowhere ? "*" : part;
    start += part.size() + 1;
  }
  return pattern;
}

/// Notes each module's pieces, and names the split modules, with like ones of different layers together.
std::string find_pieces(std::vector<BreakdownRow>& modules) {
  for (const BreakdownRow& row : modules) {
    if (row.parent)
      modules[*row.parent].pieces = std::max(modules[*row.parent].pieces, piece_count(row.name));
  }
  const auto phrase = [](const std::string& what, const BreakdownRow& row) {
    return what + " in " + std::to_string(row.pieces) + " pieces";
  };
  std::map<std::string, int> alike;
  for (const BreakdownRow& row : modules) {
    if (row.pieces > 0) ++alike[phrase(any_layer(row.name), row)];
  }
  std::string text;
  for (const BreakdownRow& row : modules) {
    const int count = row.pieces > 0 ? std::exchange(alike[phrase(any_layer(row.name), row)], 0) : 0;
    if (count == 0) continue;
    if (!text.empty()) text += ", ";
    text +=
        phrase(count == 1 ? row.name : any_layer(row.name) + " (" + std::to_string(count) + " modules)", row);
  }
  return text;
}

MemoryFloor floor_of(const Graph& graph, std::optional<OpIndex> op, std::vector<ResultIndex> tensors) {
  std::erase_if(tensors, [&](ResultIndex result) { return graph.result_bytes(result) == 0; });
  sort_stably(tensors, [&](ResultIndex a, ResultIndex b) {
    return std::pair(graph.result_bytes(b), a) < std::pair(graph.result_bytes(a), b);
  });
  tensors.erase(std::unique(tensors.begin(), tensors.end()), tensors.end());
  std::string_view module = op ? graph.scope(*op) : "";
  for (const ResultIndex result : tensors) {
    if (module.empty()) module = graph.scope(graph.producer(result));
  }
  return {op, std::string(module), std::move(tensors)};
}

}  // namespace

std::string_view operator_kind(std::string_view name) {
  std::string_view kind = name.substr(name.rfind('/') + 1);
  const std::size_t stem = kind.find_last_not_of("0123456789") + 1;
  if (stem < kind.size()) {
    kind = kind.substr(0, stem);
    // The challenge's files number their operators as in `Conv2D-op12`.
    if (kind.ends_with("-op")) kind.remove_suffix(2);
    kind = kind.substr(0, kind.find_last_not_of("_-.:# ") + 1);
  }
  return kind.empty() ? name : kind;
}

Breakdown breakdown(const Problem& problem, const Plan& plan) {
  const Plan sequential{.ops = plan.ops};
  return breakdown(problem, sequential, in_sequence(problem, plan.ops));
}

Breakdown breakdown(const Problem& problem, const Plan& plan, const Lifetimes& lives) {
  if (!plan.starts.empty()) return breakdown(problem, plan);
  const Graph& graph = problem.graph;
  std::vector<Tally> tallies(graph.size());
  std::vector<OpIndex> first_ops;
  std::vector<RunIndex> first_runs;
  for (RunIndex run = 0; run < lives.replay.size(); ++run) {
    const OpIndex op = plan.ops[run];
    if (tallies[op].runs++ > 0) {
      tallies[op].paid_time += graph.time_cost(op);
    } else {
      first_ops.push_back(op);
      first_runs.push_back(run);
    }
  }
  if (first_ops.empty()) return {};

  const Lifetimes unplanned = in_sequence(problem, first_ops);
  Breakdown result{.run = first_runs[unplanned.replay.peak_run]};
  for_each_alive(graph, unplanned, unplanned.replay.peak_run, [&](ResultIndex alive) {
    tallies[graph.producer(alive)].saved += graph.result_bytes(alive);
  });
  for_each_alive(graph, lives, result.run, [&](ResultIndex alive) {
    Tally& tally = tallies[graph.producer(alive)];
    add_capped(tally.kept, graph.result_bytes(alive));
    add_capped(tally.saved, -graph.result_bytes(alive));
  });

  RowTable modules;
  RowTable kinds;
  for (OpIndex op = 0; op < graph.size(); ++op) {
    if (tallies[op].runs == 0) continue;
    const auto add_to = [&](BreakdownRow& row) { add(row, tallies[op], graph.time_cost(op)); };
    add_to(result.total);
    const std::int32_t kind = kinds.find(operator_kind(graph.name(op)));
    add_to(kinds.rows[kind]);
    const std::string_view scope = graph.scope(op).empty() ? kNoModule : graph.scope(op);
    for (std::optional row = modules.find_module(scope); row; row = modules.rows[*row].parent) {
      add_to(modules.rows[*row]);
    }
  }
  if (modules.rows.size() == 1 && modules.rows[0].name == kNoModule) modules.rows.clear();
  result.modules = as_outline(std::move(modules.rows));
  result.split = find_pieces(result.modules);
  const auto weight = [&](std::int32_t kind) {
    const BreakdownRow& row = kinds.rows[kind];
    return std::tie(row.paid_time, row.saved, row.kept);
  };
  for (const std::int32_t kind : sorted_indices(
           kinds.rows.size(), [&](std::int32_t a, std::int32_t b) { return weight(a) > weight(b); })) {
    result.kinds.push_back(std::move(kinds.rows[kind]));
  }
  return result;
}

MemoryFloor memory_floor(const Graph& graph, std::optional<OpIndex> op, std::span<const ResultIndex> held) {
  std::vector<ResultIndex> tensors(held.begin(), held.end());
  if (op) {
    tensors.insert(tensors.end(), graph.reads(*op).begin(), graph.reads(*op).end());
    for (const ResultIndex result : graph.results(*op)) {
      if (result != graph.first_result(*op) || !graph.inplace_of(*op)) tensors.push_back(result);
    }
  }
  for (ResultIndex& result : tensors) result = graph.base(result);
  return floor_of(graph, op, std::move(tensors));
}

MemoryFloor memory_floor(const Problem& problem, const Plan& plan) {
  const Lifetimes lives = in_sequence(problem, plan.ops);
  if (lives.replay.size() == 0) return {};
  const RunIndex run = lives.replay.peak_run;
  std::vector<ResultIndex> tensors;
  for_each_alive(problem.graph, lives, run, [&](ResultIndex alive) { tensors.push_back(alive); });
  for (const CopyIndex copy : lives.made_by(run)) {
    if (lives.copies[copy].kind == Copy::Kind::kOwn) tensors.push_back(lives.copies[copy].result);
  }
  return floor_of(problem.graph, plan.ops[run], std::move(tensors));
}

}  // namespace remat
