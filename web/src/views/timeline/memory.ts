import { crisp, drawLeftAxis, memoryTicks } from "../../draw/axes";
import { areaUnder, memoryOutline } from "../../draw/memory-outline";
import type { Palette } from "../../draw/palette";
import { type Range, Scale } from "../../draw/scale";
import { type Box, fitText, type Paint, type Point, type Surface } from "../../draw/surface";
import { formatMemory } from "../../model/format";
import { axisOf } from "../../model/plan-axis";
import type { PlanModel } from "../../model/plan-model";
import type { Frame } from "../PlanChart";
import { lanesBox } from "./lanes";
import { timelinePaints } from "./paints";
import { activeMemory, type Band, stackMemory } from "./stack";

/** Room above the highest line for the labels of the peak and the budget. */
const HEADROOM = 40;
/** The budget and the file order may squeeze the plan into no less than this share of the height. */
const LEAST_SHARE = 0.5;
const THIN_PIXELS = 3;
const BORDERED_HEIGHT = 5;
const LABELLED_HEIGHT = 12;

export interface Extras {
  /** Drawn as a ghost. */
  fileOrder?: PlanModel;
  /** The run whose results are picked out. */
  outlined?: number;
}

export interface MemoryLayout {
  box: Box;
  y: Scale;
  peak: Point;
}

/** All of memory; or, zoomed in on runs that work in a small part of it, that part. */
function memoryRange({ x, axis }: Frame, fileOrder?: PlanModel): Range {
  const { peak } = axis.model.replay;
  const { budget } = axis.model.problem;
  const levels = [budget, fileOrder?.replay.peak ?? 0].filter((level) => level * LEAST_SHARE <= peak);
  const whole = { from: 0, to: Math.max(peak, 1, ...levels) };
  const active = x.values.to - x.values.from < axis.extent ? activeMemory(axis, x.values) : undefined;
  const height = active ? active.to - active.from : 0;
  if (!active || height === 0 || height > peak / 4) return whole;
  return budget > active.to && budget < active.to + height / 2 ? { ...active, to: budget } : active;
}

export function layOutMemory(frame: Frame, fileOrder?: PlanModel): MemoryLayout {
  const { plot, x, axis } = frame;
  const { replay, peakEvent } = axis.model;
  const lanes = lanesBox(frame);
  const top = lanes.y + lanes.height;
  const box = { ...plot, y: top, height: plot.y + plot.height - top };
  const pixels = { from: box.y + box.height, to: box.y + Math.min(HEADROOM, box.height / 2) };
  const y = new Scale(memoryRange(frame, fileOrder), pixels);
  const peakAt = (axis.events[peakEvent] + (axis.events[peakEvent + 1] ?? axis.events[peakEvent])) / 2;
  return { box, y, peak: { x: x.toPixel(peakAt), y: y.toPixel(replay.peak) } };
}

/** Missing when zoomed out too far to tell results apart. */
export function bandsIn({ axis, x }: Frame, y: Scale): Band[] | undefined {
  const below = y.values.from;
  return stackMemory(axis, x.values, { below, thinnerThan: y.toValue(y.pixels.from - THIN_PIXELS) - below });
}

export function drawMemory(
  surface: Surface,
  frame: Frame,
  palette: Palette,
  { fileOrder, outlined }: Extras,
) {
  const { x, axis } = frame;
  const { box, y } = layOutMemory(frame, fileOrder);
  const bands = bandsIn(frame, y);
  const paints = timelinePaints(palette);
  surface.text("Memory", 16, box.y + 14, { colour: palette.textMuted, bold: true });
  drawLeftAxis(surface, box, memoryTicks(y, Math.min(34, box.height / 5), axis.model.graph), palette);

  // The file order may run far above the plan, and out through the top.
  const ghostScale = new Scale(
    { ...y.values, to: y.toValue(box.y + 8) },
    { from: y.pixels.from, to: box.y + 8 },
  );
  surface.clipped({ ...box, y: box.y + 8, height: box.height - 8 }, () => {
    const outline = memoryOutline(axis, x, y);
    if (bands) drawBands(surface, frame, y, bands, palette);
    else surface.path(areaUnder(outline, y.pixels.from), { fill: palette.result });
    drawResident(surface, frame, y, palette);
    if (fileOrder) surface.path(memoryOutline(axisOf(fileOrder, axis.kind), x, ghostScale), paints.fileOrder);
    surface.path(outline, { stroke: palette.runEdge });
    for (const band of bands ?? []) {
      if (band.run === outlined && band.kind === "result" && band.count === 1)
        surface.path(bandShape(band, x, y), { ...paints.selected, strokeWidth: 1.5 });
    }
  });
}

function drawResident(surface: Surface, { plot, axis }: Frame, y: Scale, palette: Palette) {
  const { resident } = axis.model.graph;
  if (resident <= y.values.from) return;
  const top = Math.round(y.toNearPixel(resident));
  const height = y.pixels.from - top;
  surface.rect({ ...plot, y: top, height }, timelinePaints(palette).resident);
  if (height < LABELLED_HEIGHT) return;
  const style = { colour: palette.text, align: "middle" } as const;
  surface.text(
    `Resident ${formatMemory(resident, axis.model.graph)}`,
    plot.x + plot.width / 2,
    top + height / 2,
    style,
  );
}

/** On whole pixels, which are both sharper and quicker to fill. */
function bandShape({ pieces, bytes }: Band, x: Scale, y: Scale): number[] {
  const points: number[] = [];
  const addEdge = (from: number, to: number, level: number) => {
    const height = Math.round(y.toNearPixel(level));
    points.push(Math.round(x.toPixel(from)), height, Math.round(x.toPixel(to)), height);
  };
  for (const { from, to, floor } of pieces) addEdge(from, to, floor + bytes);
  for (const { from, to, floor } of pieces.toReversed()) addEdge(to, from, floor);
  points.push(points[0], points[1]);
  return points;
}

function drawBands(surface: Surface, { x, axis }: Frame, y: Scale, bands: Band[], palette: Palette) {
  const { model } = axis;
  const { scratch } = timelinePaints(palette);
  for (const band of bands) {
    const { kind, run, copy, count, bytes, pieces } = band;
    if (kind === "resident" || pieces.every(({ floor }) => floor + bytes <= y.values.from)) continue;
    const height = y.toPixel(0) - y.toPixel(bytes);
    const again = count === 1 && model.isRecomputation(run);
    const fill = again ? palette.recompute : copy % 2 ? palette.resultAlternate : palette.result;
    const paint: Paint = kind === "scratch" ? scratch : { fill };
    const shape = bandShape(band, x, y);
    surface.path(shape, paint);
    if (height >= BORDERED_HEIGHT) surface.path(shape.map(crisp), { stroke: palette.surface });
    if (kind === "scratch" || height < LABELLED_HEIGHT) continue;

    const [name, suffix] = count > 1 ? [`${count} results`, ""] : [model.name(run), model.copies.mark(copy)];
    for (const { from, to, floor } of pieces) {
      const [left, right] = [x.toPixel(from), x.toPixel(to)];
      const [top, bottom] = [y.toPixel(floor + bytes), Math.min(y.toPixel(floor), y.pixels.from)];
      const label = bottom - top >= LABELLED_HEIGHT && fitText(name, right - left - 6, suffix);
      const style = { colour: palette.text, mono: true, align: "middle" } as const;
      if (label) surface.text(label, (left + right) / 2, (top + bottom) / 2, style);
    }
  }
}
