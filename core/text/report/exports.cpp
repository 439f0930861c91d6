#include <algorithm>

#include "text/report/escape.hpp"
#include "text/report/report.hpp"

namespace remat::report {
namespace {

/// `7`, or `7[1]` for an operator with several results.
std::string result_id(const Graph& graph, ResultIndex result) {
  return std::to_string(graph.id(graph.producer(result))) + result_mark(graph, result);
}

}  // namespace

void write_csv(Writer& out, const PlanFacts& facts) {
  const Replay& replay = facts.replay;
  const Graph& graph = facts.graph;
  const auto freed = facts.freed_copies();
  const bool has_scopes = std::ranges::any_of(std::views::iota(0, graph.size()),
                                              [&](OpIndex op) { return !graph.scope(op).empty(); });
  out << "step,id,name,repeat,start,end,lane,memory_before,memory_during,memory_after,frees"
      << (has_scopes ? ",scope\n" : "\n");
  for (RunIndex run = 0; run < facts.size(); ++run) {
    out << run + 1 << ',' << graph.id(facts.op(run)) << ',' << csv_field(graph.name(facts.op(run))) << ','
        << replay.repeat[run] << ',' << facts.exact(replay.start[run]) << ',' << facts.exact(facts.end(run))
        << ',' << replay.lane[run] << ',' << replay.memory_before[run] << ',' << replay.memory_during[run]
        << ',' << replay.memory_after[run] << ',';
    // Where spaces group digits, a spreadsheet would read `1 234` as one number.
    Separator bar("|");
    for (const CopyIndex copy : freed[run]) out << bar << result_id(graph, facts.lives.copies[copy].result);
    if (has_scopes) out << ',' << csv_field(graph.scope(facts.op(run)));
    out << '\n';
  }
}

void write_dot(Writer& out, const PlanFacts& facts) {
  out << "digraph plan {\n  node [shape=box];\n";
  for (RunIndex run = 0; run < facts.size(); ++run) {
    out << "  step" << run + 1 << " [label=\"" << dot_label(facts.marked_name(run)) << "\\nstep " << run + 1
        << ", id " << facts.graph.id(facts.op(run)) << '"'
        << (facts.replay.repeat[run] > 0 ? ", style=dashed" : "") << "];\n";
  }
  for (RunIndex run = 0; run < facts.size(); ++run) {
    for (const CopyIndex read : facts.lives.read_by(run)) {
      const Copy& copy = facts.lives.copies[read];
      out << "  step" << copy.run + 1 << " -> step" << run + 1;
      if (const std::string mark = result_mark(facts.graph, copy.result); !mark.empty()) {
        out << " [label=\"" << mark << "\"]";
      }
      out << ";\n";
    }
  }
  out << "}\n";
}

void write_ops(Writer& out, const PlanFacts& facts) {
  // Going by the last reader listed, not the last to finish, puts each `free` above the operator's next
  // `run` even on several lanes, so that an id always means one copy. A view holds its storage by itself.
  const Lifetimes& lives = facts.lives;
  const Graph& graph = facts.graph;
  std::vector<RunIndex> last_reader(lives.copies.size());
  std::vector<CopyIndex> latest(graph.result_count(), -1);
  for (RunIndex run = 0; run < facts.size(); ++run) {
    for (const CopyIndex copy : lives.read_by(run)) last_reader[copy] = run;
    for (const CopyIndex copy : lives.made_by(run))
      last_reader[latest[lives.copies[copy].result] = copy] = run;
  }
  for (const ResultIndex output : graph.outputs()) {
    if (latest[output] >= 0) last_reader[latest[output]] = kNeverFreed;
  }

  const bool timed = facts.needs_starts();
  out << "# remat ops " << plan_version(graph) << '\n';
  for (RunIndex run = 0; run < facts.size(); ++run) {
    out << "run " << graph.id(facts.op(run));
    if (timed) out << " start=" << facts.exact(facts.replay.start[run]) << " lane=" << facts.replay.lane[run];
    out << "  # " << printable(facts.marked_name(run)) << '\n';
    const auto free_if_spent = [&](CopyIndex copy) {
      if (last_reader[copy] == run) out << "free " << result_id(graph, lives.copies[copy].result) << '\n';
    };
    std::ranges::for_each(lives.read_by(run), free_if_spent);
    if (run + 1 < facts.size()) std::ranges::for_each(lives.made_by(run), free_if_spent);
  }
}

}  // namespace remat::report
