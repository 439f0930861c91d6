import type { Palette } from "../../draw/palette";
import type { Box, Surface } from "../../draw/surface";
import { countUpTo } from "../../model/bisect";
import { type Modules, modulesOf, ROOT } from "../../model/modules";
import type { PlanModel } from "../../model/plan-model";
import type { Frame } from "../PlanChart";
import { labelsFor, type Span } from "./module-labels";

const ROW_HEIGHT = 22;
/** The row shows the finest modules whose labels account for this share of it. */
const LABELLED_SHARE = 0.6;
/** In pixels. Each takes the module that has most of those this near, since plans dart among layers. */
const SMOOTHING = 4;

/** The plan cut wherever it passes from one module of some depth to another. */
interface Stretches {
  /** The first run of each, and after them the plan's length. */
  begin: number[];
  module: number[];
}

export interface Stretch {
  path: string;
  firstRun: number;
  lastRun: number;
}

const known = new WeakMap<PlanModel, Stretches[]>();

function cut({ plan, runCount }: PlanModel, modules: Modules, depth: number): Stretches {
  const above = modules.path.map((_, module) => modules.above(module, depth));
  const stretches: Stretches = { begin: [], module: [] };
  for (let run = 0; run < runCount; run++) {
    const module = above[modules.moduleOf[plan.ops[run]]];
    if (module === stretches.module.at(-1)) continue;
    stretches.begin.push(run);
    stretches.module.push(module);
  }
  stretches.begin.push(runCount);
  return stretches;
}

function commonest(values: number[]): number {
  const count = (value: number) => values.reduce((sum, other) => sum + Number(other === value), 0);
  if (count(values[0]) > SMOOTHING) return values[0];
  return values.reduce((best, value) => (count(value) > count(best) ? value : best));
}

/** What the row shows: the depth of its modules, their spans and their labels. */
function layOutRow({ axis, x, plot }: Frame, modules: Modules) {
  const { ops } = axis.model.plan;
  const atPixels = Array.from(
    { length: Math.floor(plot.width) },
    (_, pixel) => modules.moduleOf[ops[axis.runAt(x.toValue(plot.x + pixel + 0.5))]],
  );
  for (let depth = atPixels.reduce((most, module) => Math.max(most, modules.depth[module]), 1); ; depth--) {
    const exact = atPixels.map((module) => modules.above(module, depth));
    const spans: Span[] = [];
    for (const pixel of exact.keys()) {
      const module = commonest(exact.slice(Math.max(pixel - SMOOTHING, 0), pixel + SMOOTHING + 1));
      const [path, left, last] = [modules.path[module], plot.x + pixel, spans.at(-1)];
      if (last?.path === path && last.right === left) last.right++;
      else if (module !== ROOT) spans.push({ path, left, right: left + 1 });
    }
    const labels = labelsFor(spans);
    const width = (parts: { left: number; right: number }[]) =>
      parts.reduce((sum, { left, right }) => sum + right - left, 0);
    if (depth === 1 || width(labels) >= LABELLED_SHARE * width(spans)) return { depth, spans, labels };
  }
}

/** The row above the lanes. It has no height for a graph without scopes. */
export const modulesBox = ({ plot, axis }: Frame): Box => ({
  ...plot,
  height: axis.model.graph.hasScopes ? ROW_HEIGHT : 0,
});

export function stretchAt(frame: Frame, x: number): Stretch | undefined {
  const modules = modulesOf(frame.axis.model.graph);
  if (!modules) return undefined;
  const { model } = frame.axis;
  const { depth } = layOutRow(frame, modules);
  const byDepth = known.get(model) ?? [];
  known.set(model, byDepth);
  byDepth[depth] ??= cut(model, modules, depth);
  const { begin, module } = byDepth[depth];
  const index = countUpTo(begin, frame.axis.runAt(frame.x.toValue(x))) - 1;
  if (module[index] === ROOT) return undefined;
  return { path: modules.path[module[index]], firstRun: begin[index], lastRun: begin[index + 1] - 1 };
}

export function drawModules(surface: Surface, frame: Frame, palette: Palette) {
  const modules = modulesOf(frame.axis.model.graph);
  if (!modules) return;
  const { spans, labels } = layOutRow(frame, modules);
  const box = { ...modulesBox(frame), height: ROW_HEIGHT - 4 };
  const middle = box.y + box.height / 2;
  surface.text("Module", 16, middle, { colour: palette.textMuted, bold: true });
  for (const { left, right } of spans)
    surface.rect({ ...box, x: left, width: Math.max(right - left - 1, 0.5) }, { fill: palette.line }, 2);
  const style = { colour: palette.text, mono: true, align: "middle", halo: palette.line } as const;
  for (const { text, left, right } of labels) surface.text(text, (left + right - 1) / 2, middle, style);
}
