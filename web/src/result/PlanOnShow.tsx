import { Segmented } from "../controls/Segmented";
import { useWorkbench } from "../state/context";

/** Chooses the plan that the figures, the views and the exports follow. `own` is what to call the other. */
export function PlanOnShow({ own }: { own: string }) {
  const workbench = useWorkbench();
  return (
    <Segmented
      label="Plan on show"
      options={{ solver: "The solver's plan", own }}
      value={workbench.showsOwnOrder.value ? "own" : "solver"}
      onChange={(shown) => workbench.showOwnOrder(shown === "own")}
    />
  );
}
