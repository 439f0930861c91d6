import type { Solution } from "remat";
import { formatMemory, formatMemoryDown, messageOf, roundBudget } from "../model/format";
import { distinctKnee } from "../model/knee";
import { useWorkbench } from "../state/context";
import type { Ground } from "../state/problem-tasks";
import { NEXT_EFFORT } from "../state/snapshot";
import { BudgetSlider } from "./BudgetSlider";

interface Landmark {
  symbol: string;
  label: string;
  bytes?: number;
  solution?: Solution;
}

/** The slider, and the budgets at which something changes. */
export function Landmarks({ ground, budget }: { ground: Ground; budget?: number }) {
  const { limits } = useWorkbench();
  const { graph } = ground.problem;
  const { withRecompute, withoutRecompute } = limits.least.value.value ?? {};
  const found = (solution?: Solution) => (solution?.plan ? { bytes: solution.peak, solution } : {});
  const knee = withRecompute && distinctKnee(withRecompute.peak, withRecompute.knee, graph);
  const marks: Landmark[] = [
    { symbol: "▲", label: "Least, with recomputation", ...found(withRecompute) },
    ...(knee ? [{ symbol: "△", label: "A little more, and much faster", bytes: knee.budget }] : []),
    { symbol: "◆", label: "Least, without it", ...found(withoutRecompute) },
    { symbol: "■", label: "File order's peak", bytes: ground.baseline.fileOrderPeak },
  ];
  const state = limits.least.state.value;
  return (
    <>
      <BudgetSlider
        graph={graph}
        budget={budget}
        least={marks[0].bytes ?? 0}
        fileOrderPeak={ground.baseline.fileOrderPeak}
        marks={marks.map(({ symbol, bytes }) => ({ symbol, bytes: bytes && roundBudget(bytes, graph) }))}
      />
      <ul class="landmarks" aria-label="How much memory is needed" aria-busy={state === "running"}>
        {marks.map((mark) => (
          <li key={mark.symbol}>
            <span aria-hidden="true">{mark.symbol}</span>
            {mark.label}
            {mark.bytes === undefined ? (
              <span class="push">{state === "running" ? "searching…" : "–"}</span>
            ) : (
              <LandmarkValue mark={mark} bytes={mark.bytes} />
            )}
          </li>
        ))}
      </ul>
      <LimitsAction />
    </>
  );
}

function LandmarkValue({ mark, bytes }: { mark: Landmark; bytes: number }) {
  const workbench = useWorkbench();
  const graph = workbench.graph.value;
  const searching = workbench.limits.least.state.value === "running";
  const bound = mark.solution?.memoryBound.bytes ?? bytes;
  return (
    <>
      <button
        type="button"
        class="link push"
        aria-label={`${mark.label}: ${formatMemory(bytes, graph)}`}
        onClick={() => workbench.setBudget(bytes)}
      >
        {formatMemory(bytes, graph)}
      </button>
      {bound < bytes && (
        <span class="bound">
          {searching && "so far; "}lower bound {formatMemoryDown(bound, graph)}
        </span>
      )}
    </>
  );
}

function LimitsAction() {
  const { limits, ground, busy } = useWorkbench();
  const { state, error, retry, stop } = limits.least;
  if (state.value === "failed") {
    return (
      <p class="hint fault" role="alert">
        {messageOf(error.value)}{" "}
        <button type="button" class="link" onClick={retry}>
          Try again
        </button>
      </p>
    );
  }
  const effort = limits.effort.value;
  if (state.value === "running") {
    const asked = effort !== "quick" || !limits.comeUnasked.value;
    return (
      asked && (
        <button type="button" class="link hint" onClick={stop}>
          Stop looking for the least
        </button>
      )
    );
  }
  if (effort) {
    const { withRecompute, withoutRecompute } = limits.least.value.value ?? {};
    const proved = withRecompute?.status === "optimal" && withoutRecompute?.status === "optimal";
    const more = NEXT_EFFORT[effort];
    return (
      !proved &&
      more && (
        <button type="button" class="link hint" onClick={() => limits.find(more)}>
          Look harder for the least
        </button>
      )
    );
  }
  return (
    ground.value.value &&
    !(busy.value && limits.comeUnasked.value) && (
      <button type="button" class="button" onClick={() => limits.find("quick")}>
        How much memory do I need?
      </button>
    )
  );
}
