import type { ComponentChildren } from "preact";
import { formatCount, formatMemory, formatNumber, formatPercent, formatTime } from "../model/format";
import type { PlanModel } from "../model/plan-model";
import { useWorkbench } from "../state/context";
import type { Ground } from "../state/problem-tasks";

interface FigureProps {
  label: string;
  value: ComponentChildren;
  /** Smaller, after the value. */
  aside?: ComponentChildren;
  children: ComponentChildren;
}

function Figure({ label, value, aside, children }: FigureProps) {
  return (
    <div>
      <dt>{label}</dt>
      <dd class="figure">
        <b>{value}</b> {aside}
      </dd>
      <dd class="hint">{children}</dd>
    </div>
  );
}

export function Figures({ ground, model, quality }: { ground: Ground; model: PlanModel; quality: string }) {
  const { focus } = useWorkbench();
  const { time, peak } = model.replay;
  const { recomputations, recomputeTime, runCount, graph, problem } = model;
  const plainTime = ground.baseline.time;
  // An order that breaks a rule may only be unfinished, so what it lacks does not count as skipped.
  const skipped = model.replay.violation ? 0 : graph.size - (runCount - recomputations.length);
  const link = (text: string, onClick: () => void) => (
    <button type="button" class="link" onClick={onClick}>
      {text}
    </button>
  );
  return (
    <dl class="figures">
      <Figure
        label="Time"
        value={formatTime(time, graph)}
        aside={problem.lanes > 1 && `on ${formatCount(problem.lanes, "lane")}`}
      >
        {quality}
      </Figure>
      <Figure
        label={problem.lanes > 1 ? "Extra work" : "Extra time"}
        value={recomputeTime > 0 ? `+${formatTime(recomputeTime, graph)}` : "0"}
        aside={recomputeTime > 0 && plainTime > 0 && formatPercent(recomputeTime / plainTime)}
      >
        over {formatTime(plainTime, graph)} with no recomputation
      </Figure>
      <Figure
        label={graph.upperBound ? "Peak memory, an upper bound" : "Peak memory"}
        value={formatMemory(peak, graph)}
        aside={
          problem.budget < Number.MAX_SAFE_INTEGER
            ? `of ${formatMemory(problem.budget, graph)}`
            : "with no limit"
        }
      >
        {link(`at step ${formatNumber(model.replay.peakRun + 1)}`, focus.selectPeak)}, {problem.rule} rule
        {graph.resident > 0 && `, ${formatMemory(graph.resident, graph)} resident`}
      </Figure>
      <Figure label="Runs" value={formatNumber(runCount)}>
        {recomputations.length > 0
          ? link(formatCount(recomputations.length, "recomputation"), focus.nextRecomputation)
          : "no recomputation"}
        {skipped > 0 && `, ${formatCount(skipped, "operator")} skipped`}
      </Figure>
    </dl>
  );
}
