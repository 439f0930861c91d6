import {
  countsSlots,
  formatByteTick,
  formatMemory,
  formatMoment,
  formatNumber,
  formatTick,
  type MemoryScale,
  type TimeScale,
} from "../model/format";
import type { Palette } from "./palette";
import type { Scale } from "./scale";
import { type Box, type Surface, textWidth } from "./surface";

export interface Tick {
  pixel: number;
  label: string;
}

/** A one-pixel line is sharp only on the middle of a pixel. */
export const crisp = (pixel: number) => Math.floor(pixel) + 0.5;

export function numberTicks(scale: Scale, spacing: number): Tick[] {
  const values = scale.ticks(spacing);
  const step = values[1] - values[0] || 1;
  return values.map((value) => ({ pixel: scale.toPixel(value), label: formatTick(value, step) }));
}

export function timeTicks(scale: Scale, spacing: number, graph: TimeScale): Tick[] {
  if (!graph.timeUnit && graph.timeDecimals === 0) return numberTicks(scale, spacing);
  const values = scale.ticks(spacing);
  const step = values[1] - values[0] || 1;
  return values.map((value) => ({
    pixel: scale.toPixel(value),
    label: value === 0 ? "0" : formatMoment(value, scale.values.to, step, graph),
  }));
}

export const memoryTicks = (scale: Scale, spacing: number, graph: MemoryScale): Tick[] =>
  scale.ticks(spacing, countsSlots(graph) ? "decimal" : "bytes").map((value) => ({
    pixel: scale.toPixel(value),
    label:
      countsSlots(graph) && value > 0 ? formatMemory(value, graph) : formatByteTick(value, scale.values.to),
  }));

/** Steps are numbered from 1, each under the middle of its unit. */
export const stepTicks = (scale: Scale, spacing: number): Tick[] =>
  scale
    .ticks(spacing)
    .filter((step) => step - 0.5 >= scale.values.from)
    .map((step) => ({ pixel: scale.toPixel(step - 0.5), label: formatNumber(step) }));

/** The distance between ticks that leaves room for labels as long as this value's. */
export const spacingFor = (value: number) => Math.max(56, textWidth(formatNumber(value)) + 20);

export function drawBottomAxis(surface: Surface, plot: Box, ticks: Tick[], palette: Palette) {
  const y = crisp(plot.y + plot.height);
  const line = { stroke: palette.lineStrong };
  const right = plot.x + plot.width;
  surface.path([plot.x, y, right, y], line);
  for (const { pixel, label } of ticks) {
    surface.path([crisp(pixel), y, crisp(pixel), y + 4], line);
    const x = Math.min(pixel, right + 12 - textWidth(label) / 2);
    surface.text(label, x, y + 13, { colour: palette.textMuted, align: "middle" });
  }
}

/** Labels to the left of the plot, and grid lines across it. */
export function drawLeftAxis(surface: Surface, plot: Box, ticks: Tick[], palette: Palette) {
  for (const { pixel, label } of ticks) {
    surface.path([plot.x, crisp(pixel), plot.x + plot.width, crisp(pixel)], { stroke: palette.line });
    surface.text(label, plot.x - 8, pixel, { colour: palette.textMuted, align: "end" });
  }
}
