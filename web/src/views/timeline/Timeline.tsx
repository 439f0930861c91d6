import type { Hit } from "../../controls/Chart";
import { Facts } from "../../controls/Facts";
import type { LegendKeys } from "../../draw/legend";
import type { Palette } from "../../draw/palette";
import type { Point } from "../../draw/surface";
import { RunName } from "../../inspector/RunName";
import { countBelow, countUpTo } from "../../model/bisect";
import {
  formatCount,
  formatMemory,
  formatMemoryCount,
  formatNumber,
  formatSteps,
  formatTime,
} from "../../model/format";
import type { PlanModel } from "../../model/plan-model";
import { useWorkbench } from "../../state/context";
import type { Focus } from "../../state/focus";
import { type Frame, type Layers, PlanChart } from "../PlanChart";
import { drawDroppedSpan, drawLanes, runInLanes } from "./lanes";
import { drawMarks } from "./marks";
import { bandsIn, drawMemory, type Extras, layOutMemory } from "./memory";
import { drawModules, modulesBox, type Stretch, stretchAt } from "./modules";
import { timelinePaints, UNDERLINE } from "./paints";
import { type Band, bandAt } from "./stack";

export const timelineLayers = (extras: Extras): Layers => ({
  draw(surface, frame, palette) {
    drawMemory(surface, frame, palette, extras);
    drawModules(surface, frame, palette);
    drawLanes(surface, frame, palette);
  },
  drawOverCursor(surface, frame, palette) {
    surface.clipped(frame.plot, () => drawDroppedSpan(surface, frame, palette));
    drawMarks(surface, frame, palette, extras.fileOrder);
  },
});

export function Timeline({ model }: { model: PlanModel }) {
  const { focus, ground, palette } = useWorkbench();
  const ghost = ground.latest.value?.fileOrder;
  const fileOrder = ghost?.graph === model.graph ? ghost : undefined;
  const selection = focus.selection.value;
  const { time, peak } = model.replay;
  const runs = `${formatCount(model.runCount, "run")} on ${formatCount(model.lanes.length, "lane")}`;
  return (
    <PlanChart
      model={model}
      name="Timeline"
      label={`Timeline of ${runs}, time ${formatTime(time, model.graph)}, peak memory ${formatMemory(peak, model.graph)}`}
      {...timelineLayers({ fileOrder, outlined: selection.kind === "run" ? selection.run : undefined })}
      hitAt={(at, frame) => hitAt(at, frame, focus, fileOrder)}
      legend={legendKeys(palette.value, model)}
    />
  );
}

function legendKeys(palette: Palette, { graph }: PlanModel): LegendKeys {
  const paints = timelinePaints(palette);
  return {
    "First run": { box: paints.run },
    "Recomputed (′)": (surface, { width, height }) => {
      surface.rect({ x: 1.5, y: 1.5, width: width - 3, height: height - 3 }, paints.recomputation, 2);
      surface.rect(
        { x: 1.5, y: height - 1 - UNDERLINE, width: width - 3, height: UNDERLINE },
        { fill: palette.recomputeEdge },
      );
    },
    Scratch: { box: paints.scratch },
    ...(graph.resident > 0 && { Resident: { box: paints.resident } }),
    Budget: { line: paints.budget },
    "File order": { line: paints.fileOrder },
  };
}

function hitAt(at: Point, frame: Frame, focus: Focus, fileOrder?: PlanModel): Hit | undefined {
  const { axis, x } = frame;
  const { model } = axis;
  const { box, y, peak } = layOutMemory(frame, fileOrder);
  const runHit = (run: number): Hit => ({
    tooltip: <RunTip model={model} run={run} />,
    pick: () => focus.selectRun(run),
  });
  if (Math.abs(at.x - peak.x) < 30 && at.y < peak.y && at.y > peak.y - 26) {
    return {
      tooltip: `Peak of ${formatMemoryCount(model.replay.peak, model.graph)}`,
      pick: focus.selectPeak,
    };
  }
  if (at.y < frame.plot.y + modulesBox(frame).height) {
    const stretch = stretchAt(frame, at.x);
    return (
      stretch && {
        tooltip: <StretchTip model={model} stretch={stretch} />,
        pick: () => focus.selectRun(stretch.firstRun),
      }
    );
  }
  if (at.y < box.y) {
    const run = runInLanes(frame, at.x, at.y);
    return run === undefined ? undefined : runHit(run);
  }
  const { resident } = model.graph;
  if (y.toValue(at.y) < resident)
    return { tooltip: `${formatMemory(resident, model.graph)} resident from start to end` };
  const position = x.toValue(at.x);
  const band = bandAt(bandsIn(frame, y) ?? [], position, y.toValue(at.y));
  if (!band) return runHit(axis.runAt(position));
  return { tooltip: <BandTip model={model} band={band} />, pick: () => focus.selectRun(band.run) };
}

function RunTip({ model, run }: { model: PlanModel; run: number }) {
  return (
    <>
      <b>
        Step {formatNumber(run + 1)}: <RunName model={model} run={run} />
      </b>
      {model.isRecomputation(run) && ", recomputed"}
      <Facts
        facts={{
          Module: model.scope(run) || false,
          Time: model.span(model.replay.start[run], model.end(run)),
          Memory: formatMemory(model.replay.memoryDuring[run], model.graph),
        }}
      />
    </>
  );
}

function StretchTip({ model, stretch: { path, firstRun, lastRun } }: { model: PlanModel; stretch: Stretch }) {
  const recomputed = countUpTo(model.recomputations, lastRun) - countBelow(model.recomputations, firstRun);
  return (
    <>
      <b class="name">{path}</b>
      <Facts
        facts={{
          Runs: formatSteps(firstRun, lastRun),
          Time: model.span(model.replay.start[firstRun], model.end(lastRun)),
          Recomputed: recomputed > 0 && formatCount(recomputed, "run"),
        }}
      />
    </>
  );
}

function BandTip({ model, band: { kind, run, copy, count, bytes } }: { model: PlanModel; band: Band }) {
  const isResult = kind === "result";
  const isOneCopy = isResult && count === 1;
  return (
    <>
      <b>
        {isResult ? "Result" : "Scratch memory"} of{" "}
        {isResult ? <RunName model={model} copy={copy} /> : <RunName model={model} run={run} />}
        {count > 1 && ` and ${formatNumber(count - 1)} more`}
      </b>
      <Facts
        facts={{
          Module: (count === 1 && model.scope(run)) || false,
          Shape: (isOneCopy && model.copies.shape(copy)) || false,
          Size: formatMemory(bytes, model.graph),
          Held: isOneCopy && formatSteps(run, model.copies.endStep(copy) - 1),
        }}
      />
    </>
  );
}
