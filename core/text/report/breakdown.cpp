#include <algorithm>
#include <cstdlib>
#include <vector>

#include "remat/figures.hpp"
#include "text/report/escape.hpp"
#include "text/report/report.hpp"
#include "text/report/table.hpp"

namespace remat::report {
namespace {

/// This is enough for every block of a large transformer. JSON has all the rows.
constexpr std::size_t kMostModules = 48;
constexpr std::size_t kMostKinds = 12;
/// A shorter plan is read at a glance.
constexpr RunIndex kFewestRuns = 30;

bool matters(const BreakdownRow& row) {
  return row.recomputations > 0 || row.kept > 0 || row.saved != 0;
}

/// Returns the rows that matter, in as many levels as fit.
std::vector<BreakdownRow> outer_modules(const std::vector<BreakdownRow>& modules) {
  std::vector<std::size_t> depth;
  std::vector<std::size_t> count_at;
  for (const BreakdownRow& row : modules) {
    depth.push_back(row.parent ? depth[*row.parent] + 1 : 0);
    count_at.resize(std::max(count_at.size(), depth.back() + 1));
    count_at[depth.back()] += matters(row) ? 1 : 0;
  }
  // A level that is too long is still shown in part if those above it say next to nothing.
  std::size_t levels = 0;
  for (std::size_t count = 0; levels < count_at.size(); count += count_at[levels++]) {
    if (count > kMostKinds / 2 && count + count_at[levels] > kMostModules) break;
  }
  std::vector<BreakdownRow> rows;
  for (std::size_t row = 0; row < modules.size(); ++row) {
    if (depth[row] < levels && matters(modules[row])) rows.push_back(modules[row]);
  }
  return rows;
}

class BreakdownText {
 public:
  BreakdownText(Writer& out, const PlanFacts& facts)
      : out_(out), facts_(facts), breakdown_(breakdown(facts.problem, facts.plan, facts.lives)) {}

  void write() {
    write_rows("Module", outer_modules(breakdown_.modules), kMostModules);
    std::erase_if(breakdown_.kinds, [](const BreakdownRow& row) { return !matters(row); });
    write_rows("Kind", breakdown_.kinds, kMostKinds);
    out_ << "Kept and saved are as step " << grouped(breakdown_.run + 1)
         << " starts, where this order would peak without recomputation.\n\n";
    if (!breakdown_.split.empty()) out_ << "Split:    " << printable(breakdown_.split) << '\n';
  }

 private:
  [[nodiscard]] std::string size(Bytes bytes) const {
    if (bytes == 0) return "-";
    return (bytes < 0 ? "-" : "") + MemoryText(facts_.graph).rounded(std::abs(bytes));
  }

  [[nodiscard]] TableRow cells(const BreakdownRow& row, std::string name) const {
    const bool pays = row.recomputations > 0;
    return {size(row.kept), size(row.saved),
            grouped(row.recomputed_operators) + " of " + grouped(row.operators),
            pays ? duration(row.paid_time, facts_.graph.time_scale()) : "-", std::move(name)};
  }

  void write_rows(const std::string& heading, const std::vector<BreakdownRow>& rows, std::size_t most) {
    if (rows.empty()) return;
    std::vector<TableRow> table{{"Kept", "Saved", "Recomputed", "Time paid", heading}};
    for (const BreakdownRow& row : std::span(rows).first(std::min(rows.size(), most))) {
      table.push_back(cells(row, printable(row.name)));
    }
    if (rows.size() > most) {
      table.push_back(
          {"", "", "", "", "(" + grouped(std::ssize(rows) - std::ssize(table) + 1) + " more; JSON has all)"});
    }
    table.push_back(cells(breakdown_.total, "(all operators)"));
    write_table(out_, table);
    out_ << '\n';
  }

  Writer& out_;
  const PlanFacts& facts_;
  Breakdown breakdown_;
};

void add_figures(JsonWriter& json, const Graph& graph, const BreakdownRow& row) {
  json.member("operators", row.operators)
      .member("recomputed_operators", row.recomputed_operators)
      .member("recomputations", row.recomputations)
      .member("kept", row.kept)
      .member("saved", row.saved)
      .member("base_time", json_time(row.base_time, graph))
      .member("paid_time", json_time(row.paid_time, graph));
}

void write_json_rows(JsonWriter& json, const Graph& graph, const std::vector<BreakdownRow>& rows) {
  json.array(JsonWriter::Layout::kLines);
  for (const BreakdownRow& row : rows) {
    json.object().member("name", row.name);
    if (row.parent) json.member("parent", row.parent);
    if (row.pieces > 0) json.member("pieces", row.pieces);
    add_figures(json, graph, row);
    json.end();
  }
  json.end();
}

}  // namespace

bool has_breakdown(const PlanFacts& facts) {
  const auto has_scope = [&](RunIndex run) { return !facts.graph.scope(facts.op(run)).empty(); };
  return (facts.recomputations > 0 && facts.size() >= kFewestRuns) ||
         std::ranges::any_of(std::views::iota(0, facts.size()), has_scope);
}

void write_breakdown_text(Writer& out, const PlanFacts& facts) {
  BreakdownText(out, facts).write();
}

void write_breakdown_json(JsonWriter& json, const PlanFacts& facts) {
  const Breakdown found = breakdown(facts.problem, facts.plan, facts.lives);
  json.object(JsonWriter::Layout::kLines).member("step", found.run + 1).key("total").object();
  add_figures(json, facts.graph, found.total);
  json.end();
  write_json_rows(json.key("modules"), facts.graph, found.modules);
  write_json_rows(json.key("kinds"), facts.graph, found.kinds);
  json.end();
}

}  // namespace remat::report
