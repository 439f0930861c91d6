import { useEffect } from "preact/hooks";
import type { Checkpointing, SweepPoint } from "remat";
import { Chart } from "../../controls/Chart";
import { Facts } from "../../controls/Facts";
import { Legend } from "../../controls/Legend";
import { Notice, Placeholder } from "../../controls/Notice";
import { TaskProgress } from "../../controls/TaskProgress";
import type { LegendKeys } from "../../draw/legend";
import type { Point, Size } from "../../draw/surface";
import {
  asSentence,
  formatMemory,
  formatNumber,
  formatPercent,
  formatTime,
  messageOf,
  roundBudget,
} from "../../model/format";
import { useWorkbench } from "../../state/context";
import { NEXT_EFFORT } from "../../state/snapshot";
import { type Curve, curvePaints, drawCurve, drawDiamond, drawDot, layOutCurve } from "./curve";
import { makeTradeoff, type Tradeoff } from "./tradeoff";

const PICK_DISTANCE = 24;

export default function TradeoffView() {
  const workbench = useWorkbench();
  const tradeoff = workbench.keep(makeTradeoff);
  useEffect(() => tradeoff.follow(), [tradeoff]);
  const { sweep } = tradeoff;
  const state = sweep.state.value;
  const points = tradeoff.points.value;
  const problem = workbench.setup.latest.value?.problem;
  const checkpointing = tradeoff.checkpointing.value.value;
  const scale = problem?.graph ?? { timeDecimals: 0, memoryUnit: "bytes" as const };
  const curve = { points, budget: problem?.budget ?? -1, scale, checkpointing };
  const legend: LegendKeys = {
    "Proved optimal": (surface, _, palette) => drawDot(surface, { x: 9, y: 6 }, true, palette),
    "Best found": (surface, _, palette) => drawDot(surface, { x: 9, y: 6 }, false, palette),
    "Lower bound": { line: curvePaints(workbench.palette.value).bound },
  };
  if (checkpointing)
    legend["Checkpoint every block"] = (surface, _, palette) => drawDiamond(surface, { x: 9, y: 6 }, palette);
  const open = workbench.problemIsFixed ? undefined : workbench.adopt;
  return (
    <div class="tradeoff" aria-busy={state === "running" || tradeoff.checkpointing.state.value === "running"}>
      <div class="toolbar">
        <Legend keys={legend} />
        <SweepStatus tradeoff={tradeoff} />
      </div>
      {state === "failed" && <Notice tone="error">{asSentence(messageOf(sweep.error.value))}</Notice>}
      {checkpointing && <CheckpointNote checkpointing={checkpointing} scale={scale} />}
      {points.length === 0 ? (
        <Placeholder>
          {state === "running" ? "Looking for the least budget…" : "There is no curve to show."}
        </Placeholder>
      ) : (
        <div class="tradeoff-body">
          <Chart
            label={`Time against budget at ${points.length} budgets, as in the table`}
            picture={{ name: "Trade-off", legend }}
            drawing={(surface, size, palette) => drawCurve(surface, size, palette, curve)}
            hitAt={(at, size) => {
              const point = nearestPoint(curve, size, at);
              return (
                point && {
                  tooltip: <PointTip curve={curve} point={point} />,
                  pick: open && (() => open(point)),
                }
              );
            }}
          />
          <PointTable curve={curve} open={open} />
        </div>
      )}
    </div>
  );
}

function CheckpointNote({ checkpointing, scale }: { checkpointing: Checkpointing; scale: Curve["scale"] }) {
  const { startFrom, problemIsFixed } = useWorkbench();
  const { plan, blocks, time, peak } = checkpointing;
  return (
    <p class="hint checkpointing" data-checkpoint-time={time} data-checkpoint-peak={peak}>
      Checkpointing every block ({formatNumber(blocks)} here) takes {formatTime(time, scale)} and needs{" "}
      {formatMemory(peak, scale)}.{" "}
      {!problemIsFixed && (
        <button type="button" class="link" onClick={() => startFrom(plan, peak)}>
          Plan for that budget
        </button>
      )}
    </p>
  );
}

function nearestPoint(curve: Curve, size: Size, { x, y }: Point): SweepPoint | undefined {
  const { at } = layOutCurve(curve, size);
  const distance = (point: SweepPoint) => Math.hypot(at(point).x - x, at(point).y - y);
  const nearest = curve.points.reduce((best, point) => (distance(point) < distance(best) ? point : best));
  return distance(nearest) <= PICK_DISTANCE ? nearest : undefined;
}

function SweepStatus({ tradeoff }: { tradeoff: Tradeoff }) {
  const { problemIsFixed } = useWorkbench();
  const { sweep, points, effort } = tradeoff;
  const more =
    points.value.some(({ solution }) => solution.status !== "optimal") && NEXT_EFFORT[effort.value];
  const state = sweep.state.value;
  return (
    <div class="status push">
      {state === "done" && !problemIsFixed && <span class="hint">Choose a point to open its plan</span>}
      {state === "done" && more && (
        <button type="button" class="button" onClick={() => tradeoff.refine(more)}>
          Refine
        </button>
      )}
      {state === "running" && <TaskProgress task={sweep} activity="the curve" />}
      {(state === "stopped" || state === "failed") && (
        <button type="button" class="button" onClick={sweep.retry}>
          Start the curve again
        </button>
      )}
    </div>
  );
}

function PointTip({ curve, point: { budget, solution } }: { curve: Curve; point: SweepPoint }) {
  return (
    <Facts
      facts={{
        Budget: formatMemory(budget, curve.scale),
        Time: formatTime(solution.time, curve.scale),
        Peak: formatMemory(solution.peak, curve.scale),
      }}
    />
  );
}

function PointTable({ curve, open }: { curve: Curve; open?: (point: SweepPoint) => void }) {
  const fastest = Math.min(...curve.points.map(({ solution }) => solution.time));
  return (
    <div class="points">
      <table aria-label="Time against budget">
        <thead>
          <tr>
            <th>Budget</th>
            <th>Time</th>
            <th>Over the fastest</th>
          </tr>
        </thead>
        <tbody>
          {curve.points.map((point) => {
            const { budget, solution } = point;
            return (
              <tr
                key={budget}
                aria-current={[budget, roundBudget(budget, curve.scale)].includes(curve.budget)}
              >
                <td>
                  {open ? (
                    <button
                      type="button"
                      class="link"
                      aria-label={`Open the plan for ${formatMemory(budget, curve.scale)}`}
                      onClick={() => open(point)}
                    >
                      {formatMemory(budget, curve.scale)}
                    </button>
                  ) : (
                    formatMemory(budget, curve.scale)
                  )}
                </td>
                <td>{formatTime(solution.time, curve.scale)}</td>
                <td>
                  {solution.time > fastest && fastest > 0
                    ? `+${formatPercent(solution.time / fastest - 1)}`
                    : "–"}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
