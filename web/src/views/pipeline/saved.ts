import type { CurvePoint, GivenStages, Graph, Partition } from "remat";
import { isRecord, parseJson } from "../../state/snapshot";

// A partition as text inside a snapshot. Links keep it forever, so a new layout needs a new version.
const VERSION = 1;

export interface Saved extends GivenStages {
  /** What the partition answers: the graph's fingerprint, then the settings. */
  question: string;
  curve: CurvePoint[];
}

/** FNV-1a over everything in a graph that bears on a partition. */
export function fingerprint(graph: Graph): string {
  let hash = 0x811c9dc5;
  const add = (value: number) => {
    hash = Math.imul(hash ^ value, 0x01000193);
    hash = Math.imul(hash ^ (value / 2 ** 32), 0x01000193);
  };
  for (let op = 0; op < graph.size; op++) {
    for (const column of [graph.timeCost, graph.outputMem, graph.runMem, graph.once]) add(column[op]);
    graph.inputs(op).forEach(add);
    add(-1);
  }
  return `${graph.size}:${hash >>> 0}`;
}

/** Pairs of a jump and how many consecutive operators follow it. */
function toSpans(ops: Int32Array): number[] {
  const spans: number[] = [];
  let next = 0;
  for (const op of ops) {
    if (op !== next || spans.length === 0) spans.push(op - next, 0);
    spans[spans.length - 1]++;
    next = op + 1;
  }
  return spans;
}

function fromSpans(spans: number[], room: { left: number }): number[] {
  const ops: number[] = [];
  let next = 0;
  for (let i = 0; i + 1 < spans.length; i += 2) {
    next += spans[i];
    for (let count = spans[i + 1]; count > 0 && room.left-- > 0; count--) ops.push(next++);
  }
  return ops;
}

export function save(question: string, { stages, curve }: Partition): string {
  return JSON.stringify({
    version: VERSION,
    question,
    stages: stages.map(({ ops, plan }) => toSpans(plan ?? ops)),
    curve: curve.map((point) => [point.stages, point.bottleneck]),
  });
}

const isRows = (value: unknown): value is number[][] =>
  Array.isArray(value) && value.every((row) => Array.isArray(row) && row.every(Number.isFinite));

/** Undefined for text that `save` did not write. The stages still have to be checked against the graph. */
export function load(text: string, graphSize: number): Saved | undefined {
  const data = parseJson(text);
  if (!isRecord(data) || data.version !== VERSION || typeof data.question !== "string") return undefined;
  if (!isRows(data.stages) || !isRows(data.curve)) return undefined;
  // Far more runs than any plan of the solver has, but not so many that a short link could use up memory.
  const room = { left: 40 * graphSize + 10_000 };
  return {
    question: data.question,
    stages: data.stages.map((spans) => ({ ops: fromSpans(spans, room) })),
    curve: data.curve
      .slice(0, 200)
      .filter(([stages, bottleneck]) => Number.isInteger(stages) && stages > 0 && bottleneck >= 0)
      .map(([stages, bottleneck]) => ({ stages, bottleneck })),
  };
}
