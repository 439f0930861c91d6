import { Notice } from "../controls/Notice";
import { formatMemory } from "../model/format";
import { useWorkbench } from "../state/context";

/** Says so when an exercise has no known answer. An author who writes the tag by hand sees only the exercise. */
export function Unsolvable({ forAuthor = false }: { forAuthor?: boolean }) {
  const { search, busy, graph } = useWorkbench();
  const { model, solution } = search.value.value ?? {};
  if (busy.value || (model && !model.replay.violation) || !(model || solution)) return null;
  const working = solution?.workingBudget;
  return (
    <Notice tone="warning">
      {solution?.status === "infeasible" ? (
        <>
          <b>This exercise has no solution:</b> no order fits the budget.
        </>
      ) : (
        <>
          <b>This exercise may have no solution:</b>{" "}
          {model ? "the plan that it holds is not valid." : "the solver found no order that fits the budget."}
        </>
      )}
      {forAuthor && working !== undefined && ` A budget of ${formatMemory(working, graph.value)} has one.`}
    </Notice>
  );
}
