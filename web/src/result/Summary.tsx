import { Lazy } from "../controls/Lazy";
import { AskForDims } from "../input/AskForDims";
import { formatQuality } from "../model/format";
import { useWorkbench } from "../state/context";
import { type Answer, isCutShort } from "../state/search-task";
import { Figures } from "./Figures";
import { PlanOnShow } from "./PlanOnShow";
import { SplitNote } from "./SplitNote";
import { Trouble } from "./Trouble";

const loadNoFit = () => import("./NoFit");

/** Whether the search has something to say about the budget, though it has no plan. */
const findsNoPlan = ({ model, solution }: Answer, isBusy: boolean) =>
  !model && solution && (solution.status === "infeasible" || !(isBusy || isCutShort(solution)));

/** The figures are those of the plan on show. The attributes, which scripts read, are always the search's. */
export function Summary({ offersOwnOrder = true }: { offersOwnOrder?: boolean }) {
  const { search, busy, fetching, ground, ownOrder, showsOwnOrder, view } = useWorkbench();
  const current = fetching.value ? undefined : search.value.value;
  // An old answer stays, greyed, only while its successor is on the way.
  const shown = current ?? (busy.value ? search.latest.value : undefined);
  const replay = current?.model?.replay;
  const verdict = showsOwnOrder.value && !ownOrder.isBlank.value ? ownOrder.verdict.latest.value : undefined;
  const own = verdict?.model?.runCount ? verdict.model : undefined;
  const model = own ?? shown?.model;
  const basis = own ? ground.latest.value : shown?.ground;
  const isCurrent = own
    ? !fetching.value && ownOrder.verdict.value.value !== undefined
    : current !== undefined;
  const quality = own
    ? `your order${own.replay.violation || verdict?.file.flaw ? ", which is not valid" : ""}`
    : shown?.solution
      ? formatQuality(shown.solution)
      : "as replayed";
  return (
    <section
      class="summary"
      aria-label="Result"
      aria-busy={busy.value}
      data-time={replay?.time}
      data-peak={replay?.peak}
      data-status={current?.solution?.status}
    >
      <div class={isCurrent ? "answer" : "answer stale"} aria-live="polite" inert={!isCurrent}>
        {model && basis && <Figures ground={basis} model={model} quality={quality} />}
        {model && <SplitNote model={model} />}
        {model?.graph.estimated && (
          <p class="hint split-note">This training step is an estimate, made from a model's forward pass.</p>
        )}
        {shown && findsNoPlan(shown, busy.value) && <Lazy load={loadNoFit} props={{ answer: shown }} />}
      </div>
      {offersOwnOrder && !ownOrder.isBlank.value && view.value !== "check" && (
        <PlanOnShow own="The written order" />
      )}
      <AskForDims />
      <Trouble />
    </section>
  );
}
