#include "text/read/labels.hpp"

#include <utility>

#include "text/read/characters.hpp"

namespace remat::text {

Refer LabelledOperators::refer() {
  return [this](std::string_view label, Place place) {
    source_.check_limit(references_.size() + 1, source_.limits().edges, "edges", place);
    references_.push_back({std::string(label), place});
    // Real ids are never negative.
    return -static_cast<OpId>(references_.size());
  };
}

Operator& LabelledOperators::add(std::string_view label, Place place) {
  source_.check_limit(operators_.size() + 1, source_.limits().operators, "operators", place);
  definitions_.push_back({std::string(label), place});
  operators_.push_back({.id = static_cast<OpId>(operators_.size()), .name = std::string(label)});
  return operators_.back();
}

bool LabelledOperators::resolve(OpId& id, NameIndex& index) {
  if (id >= 0) return true;
  const auto& [label, place] = references_[static_cast<std::size_t>(-id - 1)];
  const std::int32_t position = index.find(label);
  if (position >= 0) {
    id = operators_[position].id;
  } else if (position == NameIndex::kRepeated) {
    // Labels that should be unique are reported where they are defined.
    if (kind_ == Kind::kNames || index.find_exact(label) == NameIndex::kMissing) {
      source_.error(place, "several operators are called " + cite(label));
    }
  } else if (const Number number = parse_number(label, Quantity::kCount);
             kind_ == Kind::kNames && number.error.empty()) {
    id = number.value;
  } else {
    source_.error(place, "no operator is called " + cite(label));
  }
  return id >= 0;
}

bool LabelledOperators::resolve_all(Operator& op, NameIndex& index) {
  bool resolved = true;
  for (auto* list : {&op.inputs, &op.marks.ignores}) {
    for (ResultRef& input : *list) resolved = resolve(input.op, index) && resolved;
  }
  for (auto* mark : {&op.marks.inplace, &op.marks.identity})
    resolved = (!*mark || resolve((*mark)->op, index)) && resolved;
  return resolved;
}

void LabelledOperators::move_to(Draft& draft) {
  if (source_.stopped()) return;
  std::vector<std::string_view> labels;
  labels.reserve(definitions_.size());
  for (const Mention& definition : definitions_) labels.emplace_back(definition.label);
  NameIndex index(std::move(labels));
  for (std::size_t position = 0; position < operators_.size() && !source_.stopped(); ++position) {
    Operator& op = operators_[position];
    const auto& [label, place] = definitions_[position];
    if (kind_ == Kind::kUnique && index.find_exact(label) == NameIndex::kRepeated) {
      source_.error(place, cite(label) + " is defined more than once");
    }
    if (!resolve_all(op, index)) op = {.id = op.id, .name = op.name, .results = op.results};
    draft.add(op, place);
  }
}

}  // namespace remat::text
