import { batch } from "@preact/signals";
import { Notice } from "../../controls/Notice";
import { budgetText, formatBudget, formatMemory, roundBudget } from "../../model/format";
import { useWorkbench } from "../../state/context";
import { useBufferSettings } from "./settings";
import type { Allocation } from "./tasks";
import { tighterBudget } from "./words";

/** The budget that the plan was made for, and the one that the arena must meet. They differ after a re-plan. */
export function useBudgets() {
  const planned = useWorkbench().setup.latest.value?.problem?.budget ?? Number.MAX_SAFE_INTEGER;
  const [{ tightenedFrom, tightenedTo }] = useBufferSettings();
  return { planned, limit: planned === tightenedTo ? Math.max(tightenedFrom, planned) : planned };
}

/** Says when the arena is over the budget, and offers to plan again with a tighter one. */
export function BudgetNotice({ allocation }: { allocation?: Allocation }) {
  const { inputs, busy, model, showsOwnOrder, search, limits, problemIsFixed } = useWorkbench();
  const graph = useWorkbench().graph.value;
  const [, change] = useBufferSettings();
  const { planned, limit } = useBudgets();
  const replan = (budget: number) =>
    batch(() => {
      change({ tightenedFrom: limit, tightenedTo: budget });
      inputs.change({ budget: budgetText(budget, graph) });
    });
  const button = (label: string, budget: number) => (
    <button type="button" class="button" onClick={() => replan(budget)}>
      {label} {formatBudget(budget, graph)}
    </button>
  );
  const goBack = limit > planned && !problemIsFixed && button("Go back to", limit);

  if (busy.value) return null;
  if (!model.value && goBack) {
    return (
      <Notice tone="warning" actions={goBack}>
        No plan was found for the tighter budget of {formatMemory(planned, graph)}.
      </Notice>
    );
  }
  if (!allocation?.plan) return null;
  const { arena, lowerBound } = allocation.layout;
  const { peak } = allocation.plan.model.replay;
  if (arena <= limit && goBack) {
    return (
      <Notice tone="good" actions={goBack}>
        Planned for {formatMemory(planned, graph)}, the arena fits the budget of {formatMemory(limit, graph)}.
      </Notice>
    );
  }
  if (arena <= limit || peak > limit) return null;
  const least = limits.least.value.value?.withRecompute;
  const proved = Math.max(
    search.value.value?.solution?.memoryBound.bytes ?? 0,
    least?.memoryBound.bytes ?? 0,
  );
  // Below the least budget that is known to work, a search would most likely find nothing.
  const lowest = roundBudget(Math.max(proved, least?.plan ? least.peak : 0), graph);
  const tighter = Math.max(roundBudget(tighterBudget(peak, limit, arena), graph, "down"), lowest);
  const isSettled = limits.least.state.value !== "running";
  const canReplan = isSettled && tighter > 0 && tighter < peak && !showsOwnOrder.value && !problemIsFixed;
  return (
    <Notice
      tone="warning"
      actions={
        <>
          {canReplan && button("Re-plan for", tighter)}
          {goBack}
        </>
      }
    >
      The plan fits the budget of {formatMemory(limit, graph)}, but{" "}
      {lowerBound <= limit ? "fragmentation puts" : "its buffers put"} the arena{" "}
      {formatMemory(arena - limit, graph)} over it.
      {proved >= peak && " No plan needs less memory than this one."}
    </Notice>
  );
}
