import type { LegendKeys } from "../../draw/legend";
import type { Palette } from "../../draw/palette";
import { clamp } from "../../draw/scale";
import {
  type Box,
  fitText,
  type Paint,
  type Point,
  type Size,
  type Surface,
  textWidth,
} from "../../draw/surface";
import { formatCount } from "../../model/format";
import type { Diagram, DiagramNode } from "./diagram";
import type { Layout } from "./layout-messages";

const TITLE_SIZE = 12;
const NOTE_SIZE = 10;
const PADDING = 8;
const ARROW = 6;

/** How a view paints a node. The note says in words whatever the colour says. */
export interface NodeLook {
  paint: Paint;
  note: string;
  muted?: boolean;
  /** What the paint stands for, in the legend of an exported picture. */
  meaning?: string;
}

export function nodeSize({ title, suffix = "", block }: DiagramNode): Size {
  const width = textWidth(title + suffix, TITLE_SIZE) + 2 * PADDING + 1;
  return block === undefined
    ? { width: clamp(width, 66, 190), height: 40 }
    : { width: clamp(width, 132, 230), height: 54 };
}

export interface Scene {
  diagram: Diagram;
  layout: Layout;
  looks: NodeLook[];
  /** The index of the selected node, or -1. */
  selected: number;
}

export const legendOf = ({ looks }: Scene): LegendKeys =>
  Object.fromEntries(looks.map(({ meaning = "Operator", paint }) => [meaning, { box: paint }]));

export function drawScene(surface: Surface, { diagram, layout, looks, selected }: Scene, palette: Palette) {
  const touchesSelected = (index: number) => diagram.edges[index].includes(selected);
  const order = [...diagram.edges.keys()].sort(
    (a, b) => Number(touchesSelected(a)) - Number(touchesSelected(b)),
  );
  for (const index of order) {
    const [from, to] = diagram.edges[index].map((node) => layout.boxes[node]);
    const paint = touchesSelected(index)
      ? { stroke: palette.text, strokeWidth: 1.5 }
      : { stroke: palette.lineStrong };
    drawEdge(surface, from, layout.bends[index], to, paint);
  }
  for (const [index, node] of diagram.nodes.entries()) {
    const box = layout.boxes[index];
    drawNode(surface, node, box, looks[index], palette);
    if (index !== selected) continue;
    const ring = { x: box.x - 3, y: box.y - 3, width: box.width + 6, height: box.height + 6 };
    surface.rect(ring, { stroke: palette.text, strokeWidth: 2 }, 9);
  }
}

function drawEdge(surface: Surface, from: Box, bends: Point[], to: Box, paint: Paint) {
  // Edges between blocks may run backwards; they meet their nodes lower, to stay clear of those going on.
  const forward = to.x > from.x;
  const height = forward ? 0.5 : 0.75;
  const tip = { x: forward ? to.x : to.x + to.width, y: to.y + to.height * height };
  const base = tip.x + (forward ? -ARROW : ARROW);
  let last = { x: forward ? from.x + from.width : from.x, y: from.y + from.height * height };
  const points = [last.x, last.y];
  // An edge between neighbouring ranks has one bend, and is smoother without it.
  for (const next of [...(bends.length > 1 ? bends : []), { x: base, y: tip.y }]) {
    const middle = (last.x + next.x) / 2;
    points.push(middle, last.y, middle, next.y, next.x, next.y);
    last = next;
  }
  surface.curve(points, paint);
  surface.path([tip.x, tip.y, base, tip.y - 3.5, base, tip.y + 3.5], { fill: paint.stroke });
}

function drawNode(surface: Surface, node: DiagramNode, box: Box, look: NodeLook, palette: Palette) {
  const isBlock = node.block !== undefined;
  if (isBlock) {
    surface.rect(
      { ...box, x: box.x + 4, y: box.y + 4 },
      { fill: palette.surface, stroke: palette.lineStrong },
      6,
    );
  }
  surface.rect(box, look.paint, 6);
  const x = box.x + box.width / 2;
  const room = box.width - 2 * PADDING;
  const title = fitText(node.title, room, node.suffix, TITLE_SIZE);
  const colour = look.muted ? palette.textMuted : palette.text;
  surface.text(title, x, box.y + 14, { colour, size: TITLE_SIZE, mono: true, bold: true, align: "middle" });
  const notes = isBlock ? [formatCount(node.ops.length, "operator"), look.note] : [look.note];
  for (const [line, note] of notes.entries()) {
    surface.text(note, x, box.y + 29 + 13 * line, { colour, size: NOTE_SIZE, align: "middle" });
  }
  if (node.hasMore)
    surface.text("+", box.x + box.width - 7, box.y + box.height - 8, { colour, align: "middle" });
}
