import { crisp } from "../../draw/axes";
import type { Palette } from "../../draw/palette";
import { clamp } from "../../draw/scale";
import { type Surface, textWidth } from "../../draw/surface";
import { formatMemory } from "../../model/format";
import type { PlanModel } from "../../model/plan-model";
import type { Frame } from "../PlanChart";
import { layOutMemory } from "./memory";
import { timelinePaints } from "./paints";

/** The budget line and the peak. The budget's label takes the side away from the peak's. */
export function drawMarks(surface: Surface, frame: Frame, palette: Palette, fileOrder?: PlanModel) {
  const { problem, replay } = frame.axis.model;
  const { box, y, peak } = layOutMemory(frame, fileOrder);
  const right = box.x + box.width;
  const halo = palette.surface;
  const [side, align] =
    peak.x > box.x + box.width / 2 ? [box.x + 4, "start" as const] : [right - 2, "end" as const];
  const budget = `Budget ${formatMemory(problem.budget, problem.graph)}`;
  const above: string[] = [];
  if (problem.budget >= y.values.from && problem.budget <= y.values.to) {
    const line = crisp(y.toPixel(problem.budget));
    surface.path([box.x, line, right, line], timelinePaints(palette).budget);
    surface.text(budget, side, line - 9, { colour: palette.danger, bold: true, align, halo });
  } else if (problem.budget > y.values.to && problem.budget < Number.MAX_SAFE_INTEGER) {
    above.push(budget);
  }
  const ghostPeak = fileOrder?.replay.peak ?? 0;
  if (ghostPeak > y.values.to) above.push(`File order ${formatMemory(ghostPeak, problem.graph)}`);
  const note = `↑ ${above.join(", ")}`;
  const label = `Peak ${formatMemory(replay.peak, problem.graph)}`;
  const half = textWidth(label) / 2;
  // On a phone the note reaches the peak's label, and goes above it.
  const isCrowded = Math.abs(peak.x - side) < textWidth(note) + half + 8;
  if (above.length > 0)
    surface.text(note, side, box.y + (isCrowded ? 5 : 17), { colour: palette.textMuted, align, halo });
  if (y.values.from > 0) {
    const foot = `↓ ${formatMemory(Math.round(y.values.from), problem.graph)} more below`;
    surface.text(foot, box.x + 4, y.pixels.from - 9, { colour: palette.text, halo });
  }

  if (peak.x < box.x || peak.x > right) return;
  const style = { colour: palette.text, align: "middle", bold: true, halo } as const;
  surface.path([peak.x, peak.y - 2, peak.x - 4.5, peak.y - 9, peak.x + 4.5, peak.y - 9], {
    fill: palette.text,
  });
  surface.text(label, clamp(peak.x, box.x + half, right - half), peak.y - 18, style);
}
