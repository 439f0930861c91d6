#include <span>
#include <string>
#include <utility>

#include "text/read/characters.hpp"
#include "text/read/formats.hpp"
#include "text/read/json_settings.hpp"
#include "text/read/labels.hpp"
#include "text/read/names.hpp"
#include "text/read/tokens.hpp"
#include "text/report/report.hpp"

namespace remat::text {
namespace {

using Kind = JsonValue::Kind;

bool is_operator_list(std::string_view key) {
  return same_ignoring_case(key, "operators") || same_ignoring_case(key, "nodes");
}

/// Tells whether the key is one of those that are free for other programs' use.
bool is_ignored(const JsonValue& member) {
  return member.key == "metadata" || member.key == "$schema";
}

class JsonGraphReader {
 public:
  explicit JsonGraphReader(Draft& draft)
      : draft_(draft), source_(draft.source()), operators_(source_, LabelledOperators::Kind::kNames) {}

  void read(std::string_view text) {
    const JsonValue root =
        read_json(source_, text, is_operator_list, [&](const JsonValue& item) { read_operator(item); });
    check_version(root);
    if (source_.stopped()) return;
    if (root.find("steps") != nullptr) fail(root.place, "this is a plan, not a graph");
    for (const JsonValue& member : root.items) source_.attempt([&] { read_setting(member); });
    operators_.move_to(draft_);
    const Graph* graph = draft_.build();
    if (graph != nullptr && output_id_ != nullptr) set_output(*graph);
  }

 private:
  void set_output(const Graph& graph) {
    const auto op =
        graph.find_id(source_.number(output_id_->text, Quantity::kCount, "output", output_id_->place));
    if (!op) fail(output_id_->place, "no operator has the id " + output_id_->text);
    const bool name_is_enough = graph.find_name(graph.name(*op)) == op;
    draft_.set(Key::kOutput, name_is_enough ? std::string(graph.name(*op)) : output_by_id(graph, *op),
               output_id_->place);
  }

  void read_setting(const JsonValue& member) {
    const Key key = key_of(member.key);
    if (is_ignored(member) || same_ignoring_case(member.key, "version") || member.kind == Kind::kNull) return;
    if (is_operator_list(member.key)) {
      if (member.kind != Kind::kArray) fail(member.place, cite(member.key) + " must be an array");
    } else if (key == Key::kOutput && member.kind == Kind::kNumber) {
      output_id_ = &member;
    } else if (is_setting(key)) {
      read_json_setting(member, draft_);
    } else if (is_spelt(member.key, "weights")) {
      for (const JsonValue& size : items_of(member))
        draft_.traits().weights.push_back(
            source_.number(size.scalar(), Quantity::kSize, "a weight's size", size.place));
    } else if (is_spelt(member.key, "upperbound") && member.kind == Kind::kBoolean) {
      draft_.traits().upper_bound = member.text == "true";
    } else if (is_spelt(member.key, "estimated") && member.kind == Kind::kBoolean) {
      draft_.traits().estimated = member.text == "true";
      if (draft_.traits().estimated) source_.warn(nullptr, std::string(report::kEstimateNote));
    } else {
      fail(member.place,
           "unknown key " + cite(member.key) +
               "; a graph has version, operators, budget, output, outputs, resident, weights, rule, "
               "require, time_unit, memory_unit, upper_bound, estimated and metadata");
    }
  }

  void read_operator(const JsonValue& object) {
    if (object.kind != Kind::kObject) fail(object.place, "expected an operator, which is an object");
    const JsonValue* name = object.find("name");
    Operator& op = operators_.add(name == nullptr ? "" : name->text, object.place);
    op.output_mem = op.time_cost = kUnset;
    std::uint32_t seen = 0;
    const auto bit = [](Key key) { return 1U << static_cast<unsigned>(key); };
    for (const JsonValue& member : object.items) {
      const Key key = draft_.key_of(member.key);
      if (is_ignored(member) || (key == Key::kUnknown && key_of(member.key) != key)) continue;
      if (key != key_of(member.key)) draft_.figures().note_key(member.key);
      if (key < Key::kId) {
        read_result_part(op, member);
        continue;
      }
      if ((seen & bit(key)) != 0) fail(member.place, cite(member.key) + " is given twice");
      if (member.kind == Kind::kNull && key != Key::kId && key != Key::kRunMem) continue;
      seen |= bit(key);
      for (const JsonValue& item : is_list(key) ? items_of(member) : std::span(&member, 1))
        set(op, key, item);
    }
    if (op.output_mem != kUnset && !op.results.empty())
      fail(object.place, "this operator has both output_mem and results; give one");
    if (name == nullptr) op.name = std::to_string(op.id);
  }

  /// Reads the parts of an operator that only JSON has.
  void read_result_part(Operator& op, const JsonValue& member) {
    const auto is = [&](std::string_view key, bool unset) {
      if (!is_spelt(member.key, key)) return false;
      if (!unset) fail(member.place, cite(member.key) + " is given twice");
      return true;
    };
    const auto items = member.kind == Kind::kNull ? std::span<const JsonValue>() : items_of(member);
    if (is("results", op.results.empty())) {
      for (const JsonValue& size : items) {
        op.results.push_back(source_.number(size.scalar(), Quantity::kSize, "a result's size", size.place));
      }
      // An operator that only has an effect makes a result of no bytes.
      if (member.kind == Kind::kArray && items.empty()) op.results.push_back(0);
    } else if (is("shapes", op.shapes.empty())) {
      for (const JsonValue& shape : items)
        op.shapes.push_back(shape.kind == Kind::kNull ? "" : shape.scalar());
    } else if (is("weights", op.weights.empty())) {
      for (const JsonValue& weight : items)
        op.weights.push_back(source_.index(weight.scalar(), "weight", weight.place));
    } else if (is("scope", op.scope.empty())) {
      if (member.kind != Kind::kNull) op.scope = member.scalar();
    } else {
      draft_.figures().offer(member.key, member.text, member.place);
      fail(member.place, "unknown key " + cite(member.key) +
                             "; an operator has id, name, inputs, run_mem, output_mem or results, time_cost, "
                             "marks such as once, weights, scope, shapes and metadata");
    }
  }

  void set(Operator& op, Key key, const JsonValue& value) {
    if (!is_reference(key)) return set_part(op, key, value.scalar(), value.place, source_, by_id_);
    const auto [target, result] = split_reference(value, source_);
    // A number is an id and a string is a name.
    const OpId id = (target->kind == Kind::kString ? by_name_ : by_id_)(target->scalar(), target->place);
    if (key == Key::kInputs) {
      op.inputs.push_back({id, result});
    } else if (key == Key::kIgnores) {
      op.marks.ignores.push_back({id, result});
    } else {
      (key == Key::kInplace ? op.marks.inplace : op.marks.identity) = ResultRef(id, result);
    }
  }

  Draft& draft_;
  Source& source_;
  LabelledOperators operators_;
  Refer by_name_ = operators_.refer();
  Refer by_id_ = [this](std::string_view word, Place place) {
    return source_.number(word, Quantity::kCount, "input id", place);
  };
  const JsonValue* output_id_ = nullptr;
};

}  // namespace

TextFormat json_format() {
  return {.id = InputFormat::kJson,
          .has_sign =
              [](const Opening& opening) {
                // A list of pairs is JSON too, and no graph.
                Tokens tokens(opening.body, Tokens::Language::kDot);
                return starts_json(opening.body) || (tokens.accept("[") && tokens.accept("["));
              },
          .read = [](Draft& draft, std::string_view text) { JsonGraphReader(draft).read(text); }};
}

}  // namespace remat::text
