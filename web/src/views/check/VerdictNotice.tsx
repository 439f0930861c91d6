import { batch } from "@preact/signals";
import type { Plan } from "remat";
import { Notice } from "../../controls/Notice";
import { Diagnostics } from "../../input/Diagnostics";
import {
  asSentence,
  formatCount,
  formatMemory,
  formatNumber,
  formatPercent,
  formatTime,
  messageOf,
} from "../../model/format";
import type { PlanModel } from "../../model/plan-model";
import { useWorkbench } from "../../state/context";
import { FIRST_VIEW, type Workbench } from "../../state/workbench";
import { leadingFlaw } from "./fault";

/** `canImprove` offers a search that starts from the order. */
export function VerdictNotice({ canImprove = false }: { canImprove?: boolean }) {
  const { verdict } = useWorkbench().ownOrder;
  const replay = verdict.value.value?.model?.replay;
  return (
    <section
      class="verdict"
      aria-label="Verdict"
      aria-busy={verdict.state.value === "running"}
      data-own-time={replay?.time}
      data-own-peak={replay?.peak}
    >
      <Verdict canImprove={canImprove} />
    </section>
  );
}

function Verdict({ canImprove }: { canImprove: boolean }) {
  const workbench = useWorkbench();
  const { ownOrder } = workbench;
  const { state, value, error, retry } = ownOrder.verdict;
  if (state.value === "failed") {
    const again = (
      <button type="button" class="button" onClick={retry}>
        Try again
      </button>
    );
    return (
      <Notice tone="error" actions={again}>
        {asSentence(messageOf(error.value))}
      </Notice>
    );
  }
  if (!value.value) {
    const invitation =
      "Write the operators in the order you would run them, naming one again to recompute it. The order is replayed under the same budget and rule as the solver's.";
    return <p class="hint">{state.value === "running" ? "Checking…" : invitation}</p>;
  }
  const { file, model, start } = value.value;
  if (!model) {
    return (
      <Notice tone="error">
        <h3>This order cannot be read</h3>
        <Diagnostics label="Problems in your order" diagnostics={file.diagnostics} />
      </Notice>
    );
  }
  const { violation, time, peak } = model.replay;
  const flaw = leadingFlaw(value.value);
  const fault = flaw ? `${flaw.line > 0 ? `Line ${flaw.line}: ` : ""}${flaw.message}` : violation?.message;
  const showStep = !flaw && violation && violation.run < model.runCount && (
    <button type="button" class="button" onClick={() => workbench.showOwnStep(violation.run)}>
      Show step {formatNumber(violation.run + 1)}
    </button>
  );
  const improve = canImprove && start && (
    <button type="button" class="button" onClick={() => improveOn(workbench, start)}>
      {violation ? "Make it fit" : "Improve it"}
    </button>
  );
  return (
    <Notice tone={fault ? "error" : "good"} actions={(showStep || improve) && [showStep, improve]}>
      <h3>
        {fault
          ? "Not valid"
          : `Valid: time ${formatTime(time, model.graph)}, peak ${formatMemory(peak, model.graph)}`}
      </h3>
      <p>{fault ? asSentence(fault) : <Distance own={model} />}</p>
      <Diagnostics label="Notes on your order" diagnostics={file.diagnostics} />
    </Notice>
  );
}

/** The search's result goes where the solver's plan is, and the user's text stays. */
function improveOn(workbench: Workbench, plan: Plan) {
  batch(() => {
    workbench.startFrom(plan);
    workbench.view.value = FIRST_VIEW;
  });
}

function Distance({ own }: { own: PlanModel }) {
  const { search, busy } = useWorkbench();
  const answer = search.value.value;
  const solver = answer?.model;
  if (!solver)
    return (
      <>{busy.value ? "The solver is still searching." : "The solver has no plan to compare it with."}</>
    );
  const { time, peak } = solver.replay;
  const gap = own.replay.time - time;
  const share = time > 0 ? ` (${formatPercent(Math.abs(gap) / time)})` : "";
  const sameLanes = own.problem.lanes === solver.problem.lanes;
  const proved = gap === 0 && sameLanes && answer.solution?.status === "optimal";
  return (
    <>
      {gap === 0
        ? "As fast as"
        : `${formatTime(Math.abs(gap), own.graph)}${share} ${gap > 0 ? "slower" : "faster"} than`}{" "}
      the solver's plan{busy.value && " so far"}, which has time {formatTime(time, own.graph)}, peak{" "}
      {formatMemory(peak, own.graph)} and {formatCount(solver.recomputations.length, "recomputation")} to your{" "}
      {formatNumber(own.recomputations.length)}.{proved && " No plan is faster."}
      {!sameLanes &&
        ` Yours states ${formatCount(own.problem.lanes, "lane")}; the solver had ${solver.problem.lanes}.`}
    </>
  );
}
