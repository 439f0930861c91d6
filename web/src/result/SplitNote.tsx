import { useMemo } from "preact/hooks";
import { useAsync } from "../controls/use-async";
import type { PlanModel } from "../model/plan-model";
import { useWorkbench } from "../state/context";

/** Names the modules that the graph has in pieces. */
export function SplitNote({ model }: { model: PlanModel }) {
  const { remat } = useWorkbench();
  const { graph, problem, plan } = model;
  // Most graphs have none, and are spared the breakdown.
  const mayHavePieces = useMemo(
    () => graph.hasScopes && graph.ids.some((_, op) => graph.scope(op).includes(".piece ")),
    [graph],
  );
  const found = useAsync(mayHavePieces ? graph : undefined, () => remat.breakdown(problem, plan));
  const split = found?.input === graph && found.value?.split;
  return split ? <p class="hint split-note">Split by rows: {split}.</p> : null;
}
