import { Notice } from "../controls/Notice";
import { SizeOffers } from "../input/SizeOffers";
import { asSentence, messageOf } from "../model/format";
import { useWorkbench } from "../state/context";
import { type Answer, isCutShort } from "../state/search-task";
import { Figures } from "./Figures";
import { NoFit } from "./NoFit";
import { SplitNote } from "./SplitNote";

/** Whether the search has something to say about the budget, though it has no plan. */
const findsNoPlan = ({ model, solution }: Answer, isBusy: boolean) =>
  !model && solution && (solution.status === "infeasible" || !(isBusy || isCutShort(solution)));

export function Summary() {
  const { search, busy, fetching } = useWorkbench();
  const current = fetching.value ? undefined : search.value.value;
  // An old answer stays, greyed, only while its successor is on the way.
  const shown = current ?? (busy.value ? search.latest.value : undefined);
  const replay = current?.model?.replay;
  return (
    <section
      class="summary"
      aria-label="Result"
      aria-busy={busy.value}
      data-time={replay?.time}
      data-peak={replay?.peak}
      data-status={current?.solution?.status}
    >
      <div class={current ? "answer" : "answer stale"} aria-live="polite" inert={!current}>
        {shown?.model && <Figures answer={shown} model={shown.model} />}
        {shown?.model && <SplitNote model={shown.model} />}
        {shown && findsNoPlan(shown, busy.value) && <NoFit answer={shown} />}
      </div>
      <Trouble />
    </section>
  );
}

/** Whatever keeps the answer from being a valid plan for what has been entered. */
function Trouble() {
  const { failedStage, reading, setup, search, searchAgain, inputs, problemIsFixed } = useWorkbench();
  const again = (label: string) => (
    <button type="button" class="button" onClick={searchAgain}>
      {label}
    </button>
  );
  const answer = search.value.value;
  if (failedStage.value) {
    return (
      <Notice tone="error" actions={again("Try again")}>
        {asSentence(messageOf(failedStage.value.error.value))} Your text is unchanged
        {answer?.model ? ", and this is the best plan found before that." : "."}
      </Notice>
    );
  }
  if (inputs.source.value?.content === "") {
    return (
      <Notice tone="warning">
        Paste a graph, drop a file anywhere on the page, or open one of the examples.
      </Notice>
    );
  }
  const read = reading.value.value;
  const faults = read && !read.file ? read.diagnostics : setup.value.value?.diagnostics;
  const fault = faults?.find(({ severity }) => severity === "error");
  if (fault) {
    const origin = read?.file || problemIsFixed ? undefined : read?.origin;
    return (
      <Notice tone="error" actions={origin?.lacksSizes && <SizeOffers origin={origin} />}>
        <b>The {read?.file ? "budget" : "graph"} cannot be read.</b>{" "}
        {fault.line > 0 && `Line ${fault.line}: `}
        {asSentence(fault.message)}
      </Notice>
    );
  }
  const violation = answer?.model?.replay.violation;
  if (violation) {
    return (
      <Notice tone="error" actions={again("Search again")}>
        <b>This plan is not valid.</b> {asSentence(violation.message)}
      </Notice>
    );
  }
  if (answer ? answer.solution && isCutShort(answer.solution) : search.state.value === "stopped") {
    return (
      <Notice tone="warning" actions={again("Search again")}>
        Stopped before a plan was found. That says nothing about whether one fits.
      </Notice>
    );
  }
  return null;
}
