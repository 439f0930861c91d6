#include <algorithm>
#include <string>

#include "text/plan/plan_draft.hpp"
#include "text/read/characters.hpp"
#include "text/read/formats.hpp"
#include "text/read/json.hpp"
#include "text/read/refusals.hpp"
#include "text/report/times.hpp"

namespace remat {
namespace text {
namespace {

using Kind = JsonValue::Kind;

std::int64_t count_in(const JsonValue& value, std::string_view what, Source& source) {
  return source.number(value.scalar(), Quantity::kCount, what, value.place);
}

Time time_in(const JsonValue& value, Source& source) {
  return source.times().read_exactly(value.scalar(), value.key, value.place);
}

/// Other solvers have their own words for "steps".
bool is_step_list(std::string_view key) {
  const std::string word = lower(key);
  return word == "steps" || word == "order" || word == "schedule" || word == "execution_order";
}

void read_step(const JsonValue& step, PlanDraft& draft) {
  const JsonValue* op = step.kind == Kind::kObject ? step.find("op") : &step;
  for (const char* key : {"id", "node", "name"}) op = op == nullptr ? step.find(key) : op;
  if (op == nullptr) fail(step.place, R"(this step has no "op")");
  Source& source = draft.source();
  std::optional<OpIndex> index;
  if (op->kind == Kind::kNumber) {
    index = draft.problem().graph.find_id(count_in(*op, "id", source));
    if (!index) fail(op->place, "no operator has the id " + op->text);
  } else {
    index = draft.resolve(enquote(op->scalar()), op->place);
  }
  const JsonValue* start = step.find("start");
  if (const JsonValue* lane = step.find("lane")) draft.use_lanes(count_in(*lane, "lane", source) + 1);
  draft.add_run(*index, start == nullptr ? std::nullopt : std::optional(time_in(*start, source)), step.place);
}

void flag_claim(const JsonValue& claim, const std::string& actual, PlanDraft& draft) {
  draft.set_flaw(claim.place,
                 "the plan claims a " + claim.key + " of " + claim.text + ", but its replay gives " + actual);
}

void read_json_plan(PlanDraft& draft, std::string_view text) {
  Source& source = draft.source();
  const std::string_view key = has_root_key(text, {"steps"}) ? "steps" : "";
  const JsonValue root = read_json(source, text, is_step_list, [&](const JsonValue& step) {
    if (key.empty() || same_ignoring_case(step.key, key)) read_step(step, draft);
  });
  if (source.stopped() || root.kind != Kind::kObject) return;
  const auto lists =
      std::ranges::count_if(root.items, [](const JsonValue& member) { return is_step_list(member.key); });
  if (key.empty() && lists != 1) fail(root.place, R"(a JSON plan needs "steps")");
  if (check_version(root) == 1) draft.set_version_1();
  if (const JsonValue* lanes = root.find("lanes")) draft.set_lanes(count_in(*lanes, "lanes", source));
  const std::optional<Lifetimes> lives = draft.valid_replay();
  if (!lives) return;
  const Replay& replay = lives->replay;
  if (const JsonValue* time = root.find("time"); time != nullptr && time_in(*time, source) != replay.time)
    flag_claim(*time, report::exact_time(replay.time, draft.problem().graph.time_scale()), draft);
  // A peak that was counted by the other rule says nothing about this one.
  const JsonValue* rule = root.find("rule");
  if (rule != nullptr && parse_rule(rule->scalar()) != draft.problem().rule) return;
  if (const JsonValue* peak = root.find("peak");
      peak != nullptr && count_in(*peak, "peak", source) != replay.peak)
    flag_claim(*peak, std::to_string(replay.peak), draft);
}

/// What a solver printed in colour holds codes such as `ESC[1;32m`.
void blank_colours(Source& source) {
  const std::string_view text = source.text();
  for (std::size_t at = 0; (at = text.find("\x1b[", at)) != kNowhere; ++at) {
    const std::size_t end = text.find_first_not_of("0123456789;", at + 2);
    if (end != kNowhere && text[end] == 'm') source.blank(text.substr(at, end + 1 - at));
  }
}

/// An answer may declare its nodes as a listing does. A list after them is the order, and without one they
/// are.
void blank_declarations(Source& source) {
  std::vector<std::pair<std::string_view, std::string_view>> declarations;
  bool has_list = false;
  for (std::string_view rest = source.text(); !rest.empty();) {
    const std::string_view line = take_line(rest);
    const std::string_view variable = declared_node(line);
    if (!variable.empty()) declarations.emplace_back(line, variable);
    has_list = has_list || (variable.empty() && line.find('{') != kNowhere);
  }
  for (const auto& [line, variable] : declarations) {
    const auto at = static_cast<std::size_t>(variable.data() - line.data());
    source.blank(has_list ? line : line.substr(0, at));
    source.blank(line.substr(at + variable.size()));
  }
}

void read_any_plan(PlanDraft& draft) {
  blank_declarations(draft.source());
  const std::string_view text = trim(draft.source().text());
  if (starts_json(text)) return read_json_plan(draft, text);
  if (starts_operations(draft)) return read_operations(draft);
  read_order(draft);
}

}  // namespace

PlanFile read_plan(std::string_view bytes, const Problem& problem, const Limits& limits) {
  Source source(bytes, limits);
  blank_colours(source);
  strip_fences(source, [](std::string_view) { return false; });
  PlanDraft draft(source, problem);
  if (!source.failed()) source.attempt([&] { read_any_plan(draft); });
  return draft.finish();
}

}  // namespace text

PlanFile read_plan(std::string_view bytes, const Problem& problem) {
  return text::read_plan(bytes, problem, {});
}

}  // namespace remat
