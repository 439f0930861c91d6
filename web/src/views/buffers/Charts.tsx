import { useMemo, useState } from "preact/hooks";
import { Chart, type Hit } from "../../controls/Chart";
import { Facts } from "../../controls/Facts";
import { Legend } from "../../controls/Legend";
import { ZoomButtons } from "../../controls/ZoomButtons";
import { drawBottomAxis, numberTicks, spacingFor } from "../../draw/axes";
import type { LegendKey, LegendKeys } from "../../draw/legend";
import type { Palette } from "../../draw/palette";
import { clamp, panRange, type Range, Scale, zoomRange } from "../../draw/scale";
import { contains, type Point, type Size } from "../../draw/surface";
import { formatMemory, formatNumber, formatSteps, someOf } from "../../model/format";
import { axisOf } from "../../model/plan-axis";
import type { PlanModel } from "../../model/plan-model";
import { useWorkbench } from "../../state/context";
import { PlanChart } from "../PlanChart";
import { bufferPaints, drawScene, drawTakeover, type Viewport, verticalScale } from "./drawing";
import { Scene } from "./scene";
import type { Allocation } from "./tasks";
import { describeScene, placeOf, stepChanges } from "./words";

const PICK_DISTANCE = 3;

interface PlanBuffersProps {
  model: PlanModel;
  /** It is missing until the plan has a layout. */
  allocation?: Allocation;
  device: number;
  budget: number;
}

export function PlanBuffersChart({ model, allocation, device, budget: total }: PlanBuffersProps) {
  const { focus, palette } = useWorkbench();
  const axis = axisOf(model, focus.axisKind.value);
  const scene = useMemo(() => allocation && new Scene(allocation, device, axis), [allocation, device, axis]);
  // The budget is for all devices together, so it is no line in the chart of one.
  const budget = allocation?.layout.arenas.length === 1 ? total : undefined;
  const cursor = focus.cursor.value;
  const changes = allocation && cursor !== undefined && stepChanges(allocation, cursor);
  return (
    <>
      <PlanChart
        model={model}
        name={scene?.bySlot ? "Slots" : "Buffers"}
        label={scene ? describeScene(scene) : "The buffers are being laid out"}
        draw={(surface, frame, palette) => scene && drawScene(surface, frame, palette, scene, budget)}
        hitAt={(at, frame) => scene && hitAt(scene, frame, at, budget, focus.selectRun)}
        legend={scene ? legendKeys(scene, palette.value, budget !== undefined) : {}}
      />
      <p class="step-changes">
        {changes && (
          <>
            <b>Before step {formatNumber(cursor + 1)}:</b> {changes.before}. <b>After it:</b> {changes.after}.
          </>
        )}
      </p>
    </>
  );
}

/** Leaves room for the two axes' labels. */
const plotIn = ({ width, height }: Size) => ({
  x: 72,
  y: 6,
  width: Math.max(width - 88, 1),
  height: Math.max(height - 30, 1),
});

/** A table has moments of its own, so it cannot use the plan's axis. */
export function TableChart({ allocation, device }: { allocation: Allocation; device: number }) {
  const { palette } = useWorkbench();
  const scene = useMemo(() => new Scene(allocation, device), [allocation, device]);
  const { origin, extent } = scene;
  const [wanted, setRange] = useState<Range>();
  const range = wanted ?? { from: 0, to: extent };
  const viewportOf = (size: Size, shift = 0): Viewport => {
    const plot = plotIn(size);
    const values = { from: range.from + shift, to: range.to + shift };
    return { plot, x: new Scale(values, { from: plot.x, to: plot.x + plot.width }) };
  };
  const zoom = (factor: number, share = 0.5) =>
    setRange((old) => zoomRange(old ?? range, factor, share, extent));
  const reset = () => setRange(undefined);
  const legend = legendKeys(scene, palette.value, false);
  return (
    <>
      <div class="toolbar">
        <Legend keys={legend} />
        <ZoomButtons zoom={zoom} reset={reset} />
      </div>
      <div class="plan-chart">
        <Chart
          label={describeScene(scene)}
          picture={{ name: "Buffers", legend }}
          drawing={(surface, size, palette) => {
            drawScene(surface, viewportOf(size), palette, scene);
            const { plot, x } = viewportOf(size, origin);
            drawBottomAxis(surface, plot, numberTicks(x, spacingFor(x.values.to)), palette);
          }}
          hitAt={(at, size) => (contains(plotIn(size), at) ? hitAt(scene, viewportOf(size), at) : undefined)}
          gestures={(size) => {
            const plot = plotIn(size);
            return {
              pan: (by) => setRange((old) => panRange(old ?? range, -by.x / plot.width, extent)),
              zoom: (factor, at) => zoom(factor, at && clamp((at.x - plot.x) / plot.width, 0, 1)),
              reset,
            };
          }}
        />
      </div>
    </>
  );
}

function legendKeys(scene: Scene, palette: Palette, hasBudget: boolean): LegendKeys {
  const paints = bufferPaints(palette);
  const { plan } = scene.allocation;
  const chain: LegendKey = (surface, { width, height }) => {
    const box = { x: 1.5, y: 1.5, width: width - 3, height: height - 3 };
    surface.rect(box, paints.chain);
    drawTakeover(surface, 6, box, palette);
  };
  const view: LegendKey = (surface, { width, height }) => {
    surface.rect({ x: 1.5, y: 1.5, width: width - 3, height: height - 3 }, paints.result);
    surface.path([width / 2, 0, width / 2, height], paints.view);
  };
  return {
    [plan ? "Result" : "Buffer"]: { box: paints.result },
    ...(plan?.model.recomputations.length && { "Recomputed (′)": { box: paints.recomputation } }),
    ...(scene.shown.some(scene.isScratch) && { Scratch: { box: paints.scratch } }),
    ...(scene.shown.some(scene.isResident) && { Resident: { box: paints.resident } }),
    ...(scene.hasSharers && { "In place": chain, View: view }),
    ...(!scene.bySlot && { "Lower bound": { line: paints.bound } }),
    ...(!scene.bySlot && hasBudget && { Budget: { line: paints.budget } }),
  };
}

function hitAt(
  scene: Scene,
  { plot, x }: Viewport,
  at: Point,
  budget?: number,
  select?: (run: number) => void,
): Hit | undefined {
  const position = x.toValue(at.x);
  const level = verticalScale(scene, plot, budget).toValue(at.y);
  const buffer = scene.bufferAt(position, level, x.toValue(at.x + PICK_DISTANCE) - position);
  if (buffer === undefined) return;
  const { plan } = scene.allocation;
  const copy = scene.holderAt(buffer, position);
  const run = copy === undefined ? plan?.firstRun[buffer] : plan?.model.copies.run[copy];
  return {
    tooltip: <BufferTip scene={scene} buffer={buffer} copy={copy} />,
    pick: select && run !== undefined && !scene.isResident(buffer) ? () => select(run) : undefined,
  };
}

function BufferTip({ scene, buffer, copy }: { scene: Scene; buffer: number; copy?: number }) {
  const { buffers, plan } = scene.allocation;
  const facts = {
    Size: formatMemory(buffers.size[buffer], plan?.model.graph),
    Stored: placeOf(scene.allocation, buffer),
  };
  if (!plan) {
    const held = `from ${formatNumber(buffers.lower[buffer])} until ${formatNumber(buffers.upper[buffer])}`;
    return (
      <>
        <b>Buffer {buffers.ids[buffer]}</b>
        <Facts facts={{ ...facts, Held: held }} />
      </>
    );
  }
  const { model, firstRun, lastRun, firstCopy } = plan;
  const { copies } = model;
  const sharers = (inPlace: boolean) =>
    scene.sharersOf(buffer).flatMap((sharer) => (sharer.inPlace === inPlace ? sharer.copy : []));
  const [takers, views] = [sharers(true), sharers(false)];
  const other = scene.isResident(buffer)
    ? "Resident memory"
    : `Scratch memory of ${model.label(firstRun[buffer])}`;
  return (
    <>
      <b>{copy === undefined ? other : `Result of ${copies.label(copy)}`}</b>
      <Facts
        facts={{
          Module: (copy !== undefined && model.scope(copies.run[copy])) || false,
          Shape: (copy !== undefined && copies.shape(copy)) || false,
          ...facts,
          Held: formatSteps(firstRun[buffer], model.endStep[lastRun[buffer]] - 1),
          "In place": takers.length > 0 && someOf([firstCopy[buffer], ...takers], copies.label, " → "),
          Views: views.length > 0 && someOf(views, copies.label),
        }}
      />
    </>
  );
}
