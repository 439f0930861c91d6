#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>

#include "remat/read.hpp"
#include "text/read/characters.hpp"
#include "text/read/keys.hpp"
#include "text/read/names.hpp"
#include "text/read/numbers.hpp"
#include "text/read/typography.hpp"
#include "text/report/times.hpp"
#include "text/report/writer.hpp"
#include "text/write/json_graph.hpp"

namespace remat {
namespace {

using report::Separator;
using report::Writer;
using text::enquote;

/// Writes a name as one field of a line, in quotes unless no reader could take it for anything else.
std::string field(std::string_view name) {
  const auto is_word_part = [](char c) {
    return text::is_letter(c) || text::is_digit(c) || c == '_' || !text::is_ascii(c);
  };
  const auto is_plain = [&](char c) { return is_word_part(c) || text::is_one_of(c, "-./+@"); };
  std::string quoted = enquote(name);
  if (name.empty() || !is_word_part(name.front()) || !std::all_of(name.begin(), name.end(), is_plain))
    return quoted;
  std::string plain = quoted.substr(1, quoted.size() - 2);
  text::simplify_typography(plain);
  return plain == name ? plain : quoted;
}

/// A label's own line breaks are read as spaces, so a name's are written as entities.
std::string dot_label(std::string_view name) {
  std::string label;
  for (const char c : name) {
    label += c == '&' ? "&amp;" : (text::is_line_end(c) ? "&#" + std::to_string(c) + ';' : std::string(1, c));
  }
  return enquote(label);
}

/// Says how a format spells a list of attributes.
struct Syntax {
  std::string_view before_key = " ";
  /// This follows a flag's key.
  std::string_view flag;
  std::string_view open_list;
  std::string_view close_list;
};

constexpr Syntax kLineSyntax;
constexpr Syntax kDotSyntax{", ", "=true", "\"", "\""};

class GraphWriter {
 public:
  GraphWriter(const GraphFile& file, Format format, Writer& out)
      : file_(file), graph_(file.graph), format_(format), out_(out), output_(output_text()) {
    if (format == Format::kNamed) names_.emplace(graph_);
  }

  void write() {
    switch (format_) {
      case Format::kChallenge:
        return write_challenge();
      case Format::kListing:
        return write_listing();
      case Format::kNamed:
        return write_named();
      case Format::kJson:
        return text::write_json_graph(out_, file_, output_);
      case Format::kDot:
        return write_dot();
    }
  }

 private:
  /// Operators are written in file order, in which another of the output's name may come last.
  [[nodiscard]] std::optional<std::string> output_text() const {
    if (!file_.output) return std::nullopt;
    const std::optional<OpIndex> output = text::find_output(graph_, *file_.output);
    if (!output || (graph_.name(*output) != *file_.output && graph_.alias(*output).empty()))
      return file_.output;
    for (OpIndex op = *output + 1; op < graph_.size(); ++op) {
      if (graph_.name(op) == graph_.name(*output)) return text::output_by_id(graph_, *output);
    }
    return std::string(graph_.name(*output));
  }

  /// Returns how the format refers to an operator.
  [[nodiscard]] std::string reference(OpIndex op) const {
    std::string id = std::to_string(graph_.id(op));
    if (format_ == Format::kListing) return "n" + id;
    if (format_ != Format::kNamed) return id;
    return field(has_own_label(op) ? std::string(graph_.name(op)) : std::string(graph_.name(op)) + "@" + id);
  }

  [[nodiscard]] std::string reference_by_id(OpId id) const { return reference(*graph_.find_id(id)); }

  [[nodiscard]] std::string time_cost(OpIndex op) const {
    const std::string time = report::exact_time(graph_.time_cost(op), graph_.time_scale());
    // In a line of fields, `1.024` could be taken for thousands.
    const bool in_line = format_ == Format::kChallenge || format_ == Format::kNamed;
    return in_line && text::parse_fraction(time, 0, '.').two_ways ? time + '0' : time;
  }

  /// Other operators of the named format are labelled `name@id`.
  [[nodiscard]] bool has_own_label(OpIndex op) const {
    return names_->find_exact(graph_.name(op)) == op && graph_.name(op).find('@') == text::kNowhere;
  }

  void write_inputs(OpIndex op, std::string_view between) {
    Separator separator(between);
    for (const OpIndex input : graph_.inputs(op)) out_ << separator << reference(input);
  }

  void write_costs(OpIndex op, std::string_view before) {
    out_ << before << graph_.run_mem(op) << before << graph_.output_mem(op) << before << time_cost(op);
  }

  void write_keyed_costs(OpIndex op, const Syntax& syntax) {
    key("run_mem", syntax) << graph_.run_mem(op);
    key("output_mem", syntax) << graph_.output_mem(op);
    key("time_cost", syntax) << time_cost(op);
  }

  Writer& key(std::string_view word, const Syntax& syntax) {
    return out_ << syntax.before_key << word << '=';
  }

  void write_marks(OpIndex op, const Syntax& syntax) {
    const BufferMarks& marks = graph_.marks(op);
    if (graph_.once(op)) out_ << syntax.before_key << "once" << syntax.flag;
    if (marks.inplace) key("inplace", syntax) << reference_by_id(marks.inplace->op);
    if (marks.identity) key("identity", syntax) << reference_by_id(marks.identity->op);
    if (!marks.ignores.empty()) {
      key("ignores", syntax) << syntax.open_list;
      Separator comma(",");
      for (const ResultRef ignored : marks.ignores) out_ << comma << reference_by_id(ignored.op);
      out_ << syntax.close_list;
    }
    if (marks.external) out_ << syntax.before_key << "external" << syntax.flag;
    if (marks.device != 0) key("device", syntax) << marks.device;
  }

  /// Writes the settings that differ from the format's defaults.
  void write_rules(std::string_view before, std::string_view sign, std::string_view after) {
    const MemoryRule usual = format_ == Format::kListing ? MemoryRule::kOverlap : MemoryRule::kAdditive;
    if (file_.rule != usual) out_ << before << "rule" << sign << to_string(file_.rule) << after;
    if (file_.require != Require::kOutput)
      out_ << before << "require" << sign << to_string(file_.require) << after;
    if (graph_.counts_slots())
      out_ << before << "memory_unit" << sign << to_string(MemoryUnit::kSlots) << after;
  }

  void write_setting_lines() {
    if (file_.budget) out_ << "total_memory: " << *file_.budget << '\n';
    if (output_) out_ << "output: " << field(*output_) << '\n';
    write_rules("", ": ", "\n");
  }

  void write_header() {
    // With no operator to vouch for it, such a name would read as part of the budget.
    const bool doubtful = output_ && !graph_.find_name(*output_) &&
                          (text::looks_numeric(*output_) || text::key_of(*output_) != text::Key::kUnknown);
    if (!file_.budget || doubtful) return write_setting_lines();
    if (output_) out_ << field(*output_) << ' ';
    out_ << *file_.budget;
    write_rules(" ", "=", "");
    out_ << '\n';
  }

  void write_challenge() {
    write_header();
    for (OpIndex op = 0; op < graph_.size(); ++op) {
      out_ << graph_.id(op) << ' ' << field(graph_.name(op)) << ' ' << graph_.inputs(op).size();
      for (const OpIndex input : graph_.inputs(op)) out_ << ' ' << graph_.id(input);
      write_costs(op, " ");
      write_marks(op, kLineSyntax);
      out_ << '\n';
    }
  }

  void write_named() {
    write_setting_lines();
    for (OpIndex op = 0; op < graph_.size(); ++op) {
      out_ << "node " << reference(op);
      write_costs(op, " ");
      out_ << " inputs=" << (graph_.inputs(op).empty() ? "-" : "");
      write_inputs(op, ",");
      if (graph_.id(op) != op) out_ << " id=" << graph_.id(op);
      if (!has_own_label(op)) out_ << " name=" << field(graph_.name(op));
      write_marks(op, kLineSyntax);
      out_ << '\n';
    }
  }

  void write_listing() {
    for (OpIndex op = 0; op < graph_.size(); ++op) {
      out_ << "Node " << reference(op) << '{' << enquote(graph_.name(op)) << ", {";
      write_inputs(op, ", ");
      out_ << '}';
      write_costs(op, ", ");
      out_ << "};";
      if (graph_.id(op) != op || graph_.once(op) || graph_.marks(op) != BufferMarks{}) out_ << "  // remat:";
      if (graph_.id(op) != op) out_ << " id=" << graph_.id(op);
      write_marks(op, kLineSyntax);
      out_ << '\n';
    }
    constexpr OpIndex kPerLine = 10;
    out_ << "std::vector<Node> all_nodes = {";
    for (OpIndex op = 0; op < graph_.size(); ++op)
      out_ << (op == 0 ? "" : (op % kPerLine == 0 ? ",\n    " : ", ")) << reference(op);
    out_ << "};\n";
    if (output_) out_ << "std::string output_name = " << enquote(*output_) << ";\n";
    if (file_.budget) out_ << "long long total_memory = " << *file_.budget << ";\n";
    write_rules("// remat: ", "=", "\n");
  }

  void write_dot() {
    out_ << "digraph {\n";
    if (file_.budget) out_ << "  total_memory=" << *file_.budget << ";\n";
    if (output_) out_ << "  output=" << enquote(*output_) << ";\n";
    write_rules("  ", "=", ";\n");
    for (OpIndex op = 0; op < graph_.size(); ++op) {
      out_ << "  " << graph_.id(op) << " [label=" << dot_label(graph_.name(op));
      write_keyed_costs(op, kDotSyntax);
      write_marks(op, kDotSyntax);
      out_ << "];\n";
      for (const OpIndex input : graph_.inputs(op))
        out_ << "  " << graph_.id(input) << " -> " << graph_.id(op) << ";\n";
    }
    out_ << "}\n";
  }

  const GraphFile& file_;
  const Graph& graph_;
  Format format_;
  Writer& out_;
  std::optional<std::string> output_;
  std::optional<text::NameIndex> names_;
};

}  // namespace

std::string write_graph(const GraphFile& file, Format format) {
  if (const std::vector<Diagnostic> lost = check_writable(file.graph, format); has_errors(lost)) {
    throw std::invalid_argument(lost.front().message);
  }
  std::string result;
  Writer out([&](std::string_view piece) { result += piece; });
  GraphWriter(file, format, out).write();
  out.flush();
  return result;
}

}  // namespace remat
