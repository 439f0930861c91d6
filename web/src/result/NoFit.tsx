import type { Problem, Solution } from "remat";
import { Notice } from "../controls/Notice";
import { TaskProgress } from "../controls/TaskProgress";
import {
  formatBoundAbove,
  formatMemory,
  formatMemoryBeside,
  formatMemoryDown,
  formatNumber,
} from "../model/format";
import { distinctKnee } from "../model/knee";
import { useWorkbench } from "../state/context";
import type { Answer } from "../state/search-task";
import { Floor } from "./Floor";

/** Says why nothing fits, and offers what does. */
export default function NoFit({ answer }: { answer: Answer }) {
  const { limits, problemIsFixed } = useWorkbench();
  const advice = limits.advice.value.value;
  const solution = advice?.solution ?? answer.solution;
  if (!solution) return null;
  const { problem } = answer;
  const budget = formatMemoryBeside(problem.budget, solution.memoryBound.bytes, problem.graph);
  return (
    <Notice tone="error" actions={!problemIsFixed && <Offers problem={problem} solution={solution} />}>
      <h2>
        {solution.status === "infeasible" ? `No plan fits in ${budget}` : `No plan was found for ${budget}`}
      </h2>
      <p>
        <Reason problem={problem} solution={solution} />
        {advice?.plan && solution.memoryBound.op === undefined && (
          <>
            {" The leanest plan found has its peak"}
            <Floor problem={problem} place={advice.plan} />.
          </>
        )}
        {problem.graph.upperBound && " That is with the sizes that depend on data at their largest."}
        {advice?.fitsByOverlap &&
          " This budget is enough under the overlap rule, where a result counts only once its operator has finished."}
      </p>
    </Notice>
  );
}

function Offers({ problem, solution: { workingBudget, knee } }: { problem: Problem; solution: Solution }) {
  const workbench = useWorkbench();
  const { inputs, limits } = workbench;
  const { fitsByOverlap } = limits.advice.value.value ?? {};
  // The first budgets seen can be several times what works, so none is offered before the search for one ends.
  const state = limits.advice.state.value;
  const least = state === "running" || state === "idle" ? undefined : workingBudget;
  const faster = least !== undefined && distinctKnee(least, knee, problem.graph);
  return (
    <>
      {fitsByOverlap && (
        <button type="button" class="button" onClick={() => inputs.change({ rule: "overlap" })}>
          Use the overlap rule
        </button>
      )}
      {state === "running" && <TaskProgress task={limits.advice} activity="looking for a budget" />}
      {least !== undefined && (
        <button type="button" class="button primary" onClick={() => workbench.setBudget(least)}>
          Use a budget of {formatMemory(least, problem.graph)}
        </button>
      )}
      {faster && (
        <button type="button" class="button" onClick={() => workbench.setBudget(faster.budget)}>
          Use {formatMemory(faster.budget, problem.graph)}, which is much faster
        </button>
      )}
    </>
  );
}

function Reason({ problem, solution }: { problem: Problem; solution: Solution }) {
  const { status, memoryBound, workingBudget, runCap } = solution;
  const { budget } = problem;
  const { bytes, op } = memoryBound;
  const place = op !== undefined && <Floor problem={problem} place={memoryBound} />;
  if (runCap !== undefined) {
    return <>A plan fits, but it has more than {formatNumber(runCap)} runs, the most that a plan may have.</>;
  }
  if (status === "unknown") {
    return (
      <>
        One may exist: all that is proved is that every plan needs {formatMemoryDown(bytes, problem.graph)}
        {place}. More effort, under Advanced, may find it.
      </>
    );
  }
  // An exhaustive search shows only that the budget is too small, not by how much.
  if (bytes <= budget + 1 && op === undefined && bytes !== workingBudget) {
    return <>Every order has been ruled out.</>;
  }
  return (
    <>
      Every plan needs at least {formatBoundAbove(bytes, budget, problem.graph)}
      {place}.
    </>
  );
}
