import type { Checkpointing, SweepPoint } from "remat";
import { crisp, drawBottomAxis, drawLeftAxis, memoryTicks, timeTicks } from "../../draw/axes";
import type { Palette } from "../../draw/palette";
import { Scale } from "../../draw/scale";
import { type Box, type Point, type Size, type Surface, textWidth } from "../../draw/surface";
import { formatMemory, formatTime, type MemoryScale, type TimeScale } from "../../model/format";
import { timelinePaints } from "../timeline/paints";

export interface Curve {
  /** Those with a plan, ascending by budget. */
  points: SweepPoint[];
  /** The budget that is set. */
  budget: number;
  scale: TimeScale & NonNullable<MemoryScale>;
  checkpointing?: Checkpointing;
}

export interface CurveLayout {
  plot: Box;
  x: Scale;
  y: Scale;
  at(point: SweepPoint): Point;
}

function padded(low: number, high: number) {
  const margin = Math.max((high - low) * 0.07, high === low ? high * 0.1 : 0, high === low ? 1 : 0);
  return { from: Math.max(low - margin, 0), to: high + margin };
}

export function layOutCurve({ points, scale, checkpointing }: Curve, { width, height }: Size): CurveLayout {
  const times = points.flatMap(({ solution }) => [solution.time, solution.lowerBound]);
  const budgets = points.map(({ budget }) => budget);
  if (checkpointing) {
    times.push(checkpointing.time);
    budgets.push(checkpointing.peak);
  }
  const left = Math.max(
    56,
    Math.min(textWidth(formatTime(Math.max(...times), scale)) + (scale.timeUnit ? 36 : 24), 110),
  );
  const plot = { x: left, y: 28, width: Math.max(width - left - 20, 1), height: Math.max(height - 74, 1) };
  const x = new Scale(padded(Math.min(...budgets), Math.max(...budgets)), {
    from: plot.x,
    to: plot.x + plot.width,
  });
  const y = new Scale(padded(Math.min(...times), Math.max(...times)), {
    from: plot.y + plot.height,
    to: plot.y,
  });
  return {
    plot,
    x,
    y,
    at: ({ budget, solution }) => ({ x: x.toPixel(budget), y: y.toPixel(solution.time) }),
  };
}

export const curvePaints = (palette: Palette) => ({
  found: { stroke: palette.accent, strokeWidth: 2 },
  bound: timelinePaints(palette).fileOrder,
  budget: timelinePaints(palette).budget,
});

export function drawDot(surface: Surface, { x, y }: Point, proved: boolean, palette: Palette) {
  const paint = { ...curvePaints(palette).found, fill: proved ? palette.accent : palette.surface };
  surface.rect({ x: x - 4, y: y - 4, width: 8, height: 8 }, paint, 4);
}

export function drawDiamond(surface: Surface, { x, y }: Point, palette: Palette) {
  const paint = { fill: palette.recompute, stroke: palette.recomputeEdge, strokeWidth: 1.5 };
  surface.path([x, y - 5, x + 5, y, x, y + 5, x - 5, y, x, y - 5], paint);
}

export function drawCurve(surface: Surface, size: Size, palette: Palette, curve: Curve) {
  const { plot, x, y, at } = layOutCurve(curve, size);
  const { points, budget, checkpointing } = curve;
  const paints = curvePaints(palette);
  const [right, bottom] = [plot.x + plot.width, plot.y + plot.height];
  const caption = { colour: palette.textMuted, bold: true };
  drawLeftAxis(surface, plot, timeTicks(y, 44, curve.scale), palette);
  drawBottomAxis(surface, plot, memoryTicks(x, 80, curve.scale), palette);
  surface.text("Time", 16, 12, caption);
  surface.text("Memory budget", plot.x + plot.width / 2, bottom + 32, { ...caption, align: "middle" });

  if (budget >= x.values.from && budget <= x.values.to) {
    const line = crisp(x.toPixel(budget));
    const align = line > plot.x + plot.width / 2 ? "end" : "start";
    surface.path([line, plot.y - 6, line, bottom], paints.budget);
    surface.text(`Budget ${formatMemory(budget, curve.scale)}`, line, 12, {
      colour: palette.danger,
      bold: true,
      align,
    });
  }
  // A plan also fits every larger budget, and a bound also holds for every smaller one.
  const found = points.flatMap((point, i) => [
    at(point).x,
    at(point).y,
    points[i + 1] ? at(points[i + 1]).x : right,
    at(point).y,
  ]);
  const bound = points.flatMap((point, i) => {
    const level = y.toPixel(point.solution.lowerBound);
    return [at(points[i - 1] ?? point).x, level, at(point).x, level];
  });
  surface.path([found[0], bottom, ...found, right, bottom], { fill: palette.accent, opacity: 0.07 });
  surface.path(bound, paints.bound);
  surface.path(found, paints.found);
  for (const point of points) drawDot(surface, at(point), point.solution.status === "optimal", palette);
  if (checkpointing)
    drawDiamond(surface, { x: x.toPixel(checkpointing.peak), y: y.toPixel(checkpointing.time) }, palette);
}
