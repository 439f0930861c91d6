import { crisp, drawLeftAxis, memoryTicks, type Tick } from "../../draw/axes";
import type { Palette } from "../../draw/palette";
import { Scale } from "../../draw/scale";
import { type Box, fitText, type Paint, type Surface, TEXT_SIZE } from "../../draw/surface";
import { formatNumber } from "../../model/format";
import { timelinePaints } from "../timeline/paints";
import type { Scene } from "./scene";
import { Speckle } from "./speckle";

/** A buffer smaller than this, in either direction, is drawn without an outline of its own. */
const LEAST_OUTLINED = 3;
const MAX_SLOT_HEIGHT = 44;
/** A budget further above the arena than this is left out, so as not to squash the buffers. */
const BUDGET_REACH = 1.25;

/** Says where on the surface the buffers are drawn, and which part of their axis shows. */
export interface Viewport {
  plot: Box;
  x: Scale;
  /** The buffers of this run are outlined. */
  cursor?: number;
}

/** The drawing and its legend share these paints. */
export const bufferPaints = (palette: Palette) => {
  const { run, recomputation, scratch, resident, budget, selected } = timelinePaints(palette);
  return {
    result: run,
    recomputation,
    scratch: { ...scratch, stroke: palette.lineStrong },
    resident: { ...resident, stroke: palette.lineStrong },
    chain: { fill: palette.goodSoft, stroke: palette.good },
    view: { stroke: palette.text, dash: [2, 2] },
    bound: { stroke: palette.text, strokeWidth: 1.25, dash: [1.5, 2.5] },
    budget,
    selected,
  } satisfies Record<string, Paint>;
};

export function verticalScale(scene: Scene, plot: Box, budget?: number): Scale {
  const pixels = { from: plot.y + plot.height, to: plot.y + 6 };
  if (scene.bySlot)
    return new Scale({ from: 0, to: Math.max(scene.height, plot.height / MAX_SLOT_HEIGHT) }, pixels);
  const showsBudget = budget !== undefined && budget <= scene.height * BUDGET_REACH;
  return new Scale({ from: 0, to: Math.max(scene.height, showsBudget ? budget : 1) }, pixels);
}

export function drawScene(
  surface: Surface,
  viewport: Viewport,
  palette: Palette,
  scene: Scene,
  budget?: number,
) {
  const { plot } = viewport;
  const y = verticalScale(scene, plot, budget);
  const paints = bufferPaints(palette);
  drawLeftAxis(
    surface,
    plot,
    scene.bySlot ? slotTicks(scene, y) : memoryTicks(y, 36, scene.allocation.plan?.model.graph),
    palette,
  );
  surface.clipped(plot, () => {
    new BufferPainter(surface, viewport, y, palette, scene).draw();
    const level = (bytes: number, paint: Paint) => {
      const at = crisp(y.toNearPixel(bytes));
      if (bytes <= y.values.to) surface.path([plot.x, at, plot.x + plot.width, at], paint);
    };
    if (!scene.bySlot) level(scene.arena.lowerBound, paints.bound);
    if (!scene.bySlot && budget !== undefined) level(budget, paints.budget);
  });
}

const slotTicks = (scene: Scene, y: Scale): Tick[] =>
  y
    .ticks(16)
    .filter((slot) => slot < scene.height)
    .map((slot) => ({ pixel: y.toPixel(slot + 0.5), label: `Slot ${formatNumber(slot)}` }));

/** Draws the mark where a result takes over its input's buffer: a divider with an arrowhead. */
export function drawTakeover(surface: Surface, x: number, { y, height }: Box, palette: Palette) {
  const [middle, size] = [y + height / 2, Math.min(4, height / 2)];
  surface.path([crisp(x), y, crisp(x), y + height], { stroke: palette.good });
  surface.path([x, middle - size, x + size + 1, middle, x, middle + size], { fill: palette.good });
}

class BufferPainter {
  private readonly paints;

  constructor(
    private readonly surface: Surface,
    private readonly viewport: Viewport,
    private readonly y: Scale,
    private readonly palette: Palette,
    private readonly scene: Scene,
  ) {
    this.paints = bufferPaints(palette);
  }

  draw() {
    const { surface, scene } = this;
    const { plot, x, cursor } = this.viewport;
    const speckle = new Speckle(plot);
    const outlined: number[] = [];
    for (const buffer of scene.shown) {
      if (scene.right[buffer] < x.values.from || scene.left[buffer] > x.values.to) continue;
      const box = this.boxOf(buffer);
      if (Math.min(box.width, box.height) >= LEAST_OUTLINED) outlined.push(buffer);
      else speckle.add(box.x, box.y, box.x + box.width, box.y + box.height);
    }
    for (const box of speckle.boxes()) surface.rect(box, { fill: this.palette.runEdge });
    for (const buffer of outlined) this.drawBuffer(buffer);

    const { plan } = scene.allocation;
    if (!plan || cursor === undefined) return;
    for (const buffer of [
      ...plan.model.copies.madeBy(cursor).map((copy) => plan.copyBuffer[copy]),
      plan.scratchBuffer[cursor],
    ]) {
      if (scene.shown.includes(buffer)) surface.rect(this.boxOf(buffer), this.paints.selected);
    }
  }

  private boxOf(buffer: number): Box {
    const { scene, viewport, y } = this;
    const left = viewport.x.toNearPixel(scene.left[buffer]);
    const top = y.toPixel(scene.top(buffer));
    return {
      x: left,
      y: top,
      width: viewport.x.toNearPixel(scene.right[buffer]) - left,
      height: y.toPixel(scene.bottom(buffer)) - top,
    };
  }

  private paintOf(buffer: number): Paint {
    const { scene, paints } = this;
    const { plan } = scene.allocation;
    if (scene.isResident(buffer)) return paints.resident;
    if (scene.isScratch(buffer)) return paints.scratch;
    if (scene.sharersOf(buffer).some((sharer) => sharer.inPlace)) return paints.chain;
    return plan?.model.isRecomputation(plan.firstRun[buffer]) ? paints.recomputation : paints.result;
  }

  private drawBuffer(buffer: number) {
    const { surface, scene } = this;
    const box = this.boxOf(buffer);
    surface.rect(box, this.paintOf(buffer));
    if (scene.isScratch(buffer)) return;
    let holder = scene.allocation.plan?.firstCopy[buffer] ?? -1;
    let from = box.x;
    let marked = Number.NEGATIVE_INFINITY;
    for (const { copy, inPlace, at } of scene.sharersOf(buffer)) {
      const x = this.viewport.x.toNearPixel(at);
      if (inPlace) {
        this.label(buffer, holder, { ...box, x: from, width: x - from });
        [holder, from] = [copy, x + 4];
      }
      if (x - marked < LEAST_OUTLINED) continue;
      marked = x;
      if (inPlace) drawTakeover(surface, x, box, this.palette);
      else surface.path([crisp(x), box.y, crisp(x), box.y + box.height], this.paints.view);
    }
    this.label(buffer, holder, { ...box, x: from, width: box.x + box.width - from });
  }

  private label(buffer: number, copy: number, box: Box) {
    if (box.height < TEXT_SIZE + 1 || box.width < TEXT_SIZE) return;
    const { buffers, plan } = this.scene.allocation;
    const left = Math.max(box.x, this.viewport.plot.x) + 3;
    const room = box.x + box.width - left - 1;
    const text =
      plan && copy >= 0
        ? fitText(plan.model.name(plan.model.copies.run[copy]), room, plan.model.copies.mark(copy))
        : fitText(buffers.ids[buffer], room);
    if (text)
      this.surface.text(text, left, box.y + box.height / 2, { colour: this.palette.text, mono: true });
  }
}
