#pragma once

#include <optional>
#include <string_view>

#include "text/plan/plan_draft.hpp"

// Plans as other solvers print them.

namespace remat::text {

/// A table with a column of ids or names, such as the CSV of `remat solve`. False if the text is not one.
bool read_plan_table(PlanDraft& draft);

/// One run to a line, after a number or a bullet: `0: id=37 name=Add` or `1. Add`. False if the text is not
/// such a list.
bool read_plan_items(PlanDraft& draft, std::string_view text);

/// Blanks the headings, rules and totals around a plain list, and a label such as `Order:` before it.
void blank_surroundings(PlanDraft& draft);

/// Returns the operator with this id, or else this name. Fails if both are given and disagree.
[[nodiscard]] OpIndex find_by_id_or_name(PlanDraft& draft, std::string_view id, std::string_view name,
                                         Place place);

/// Tells whether the line is only a rule such as `-----`.
[[nodiscard]] bool is_rule(std::string_view line);

/// Fails at a line such as `... (67 more entries)`.
void refuse_if_shortened(std::string_view line, PlanDraft& draft);

void warn_of_surroundings(Source& source, std::string_view first_line);

}  // namespace remat::text
