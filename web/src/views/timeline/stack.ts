import type { Range } from "../../draw/scale";
import { countBelow, countUpTo } from "../../model/bisect";
import type { PlanAxis } from "../../model/plan-axis";

/** Past these, bands are too small to read and too many to draw within a frame. */
const MAX_EVENTS = 700;
const MAX_CELLS = 120_000;

/** Describes a stretch over which a band lies at one height. */
export interface Piece extends Range {
  floor: number;
}

/** Stands for a copy, several thin ones that come and go together, a run's scratch memory, or the resident bytes. */
export interface Band extends Range {
  kind: "result" | "scratch" | "resident";
  /** Of several copies, this is the first. Only a result has a copy. */
  run: number;
  copy: number;
  count: number;
  bytes: number;
  pieces: Piece[];
}

/** Says what is too small to see, or below the foot of the chart, and so may be merged. */
export interface Unseen {
  thinnerThan: number;
  below: number;
}

/** These events lie strictly inside the range. They are missing when there are too many to tell apart. */
function eventsWithin({ events }: PlanAxis, range: Range): Range | undefined {
  const [from, to] = [countUpTo(events, range.from), countBelow(events, range.to)];
  return to - from <= MAX_EVENTS ? { from, to } : undefined;
}

/**
 * The stretch of memory in which the runs in the range do their work. On a large graph that is a thin layer
 * over thousands of held results. Missing when the runs are too many to stack.
 */
export function activeMemory(axis: PlanAxis, range: Range): Range | undefined {
  const events = eventsWithin(axis, range);
  if (!events) return undefined;
  const { model } = axis;
  const to = axis.highestMemory(range.from, range.to);
  const lowest = Math.min(to, ...model.replay.events.level.subarray(Math.max(events.from - 1, 0), events.to));
  let largest = 1;
  for (let run = axis.runAt(range.from), last = axis.runAt(range.to); run <= last; run++) {
    largest = Math.max(largest, model.scratchSize(run));
    for (const copy of model.copies.madeBy(run)) largest = Math.max(largest, model.copies.bytes[copy]);
  }
  // Any less than a two-hundredth, and the axis would need longer labels than it has room for.
  const height = Math.max(1.5 * (to - lowest), 5 * largest, to / 200);
  return { from: height > to / 2 ? 0 : to - height, to };
}

/**
 * Memory within the range, stacked from the resident bytes through the oldest result up to scratch memory.
 * Missing when there is too much to stack.
 */
export function stackMemory(axis: PlanAxis, range: Range, unseen: Unseen): Band[] | undefined {
  const events = eventsWithin(axis, range);
  if (!events) return undefined;
  const edges = [...new Set([range.from, ...axis.events.subarray(events.from, events.to), range.to])];
  const bands = collectBands(axis, range, unseen);
  if (bands.length * edges.length > MAX_CELLS) return undefined;

  const floors = new Float64Array(edges.length - 1);
  for (const band of bands) {
    for (let cell = countBelow(edges, band.from); edges[cell] < band.to; cell++) {
      const last = band.pieces.at(-1);
      if (last?.floor === floors[cell]) last.to = edges[cell + 1];
      else band.pieces.push({ from: edges[cell], to: edges[cell + 1], floor: floors[cell] });
      floors[cell] += band.bytes;
    }
  }
  return bands;
}

function collectBands(axis: PlanAxis, range: Range, { thinnerThan, below }: Unseen): Band[] {
  const { model } = axis;
  const { endStep, copies, graph } = model;
  const stacks: Record<"result" | "scratch", Band[]> = { result: [], scratch: [] };
  let heldBytes = graph.resident;
  const add = (run: number, copy: number, bytes: number, born: number, freed: number) => {
    const kind = copy < 0 ? "scratch" : "result";
    const from = Math.max(born, range.from);
    const to = Math.min(freed, range.to);
    if (from >= to || bytes === 0) return;
    if (kind === "result") heldBytes += bytes;
    const last = stacks[kind].at(-1);
    const buried = kind === "result" && heldBytes <= below;
    const thin = last && bytes < thinnerThan && last.bytes < thinnerThan * last.count;
    if (last?.from === from && last.to === to && (buried || thin)) {
      last.bytes += bytes;
      last.count++;
    } else {
      stacks[kind].push({ kind, run, copy, count: 1, bytes, from, to, pieces: [] });
    }
  };
  const [first, last] = [axis.runAt(range.from), axis.runAt(range.to)];
  const whole = { run: 0, copy: -1, ...range };
  const resident: Band = { ...whole, kind: "resident", count: 1, bytes: graph.resident, pieces: [] };
  // Nearly all that a large plan holds is out of sight and outlasts the range, so that case takes a short cut.
  const base: Band = { ...whole, kind: "result", count: 0, bytes: 0, pieces: [] };
  for (let copy = 0, end = copies.firstOf(last + 1); copy < end; copy++) {
    const reader = copies.freedBy[copy];
    if (reader >= 0 && endStep[reader] <= first) continue;
    const run = copies.run[copy];
    const bytes = copies.bytes[copy];
    if ((reader > last || reader < 0) && endStep[run] <= first && heldBytes + bytes <= below) {
      if (base.count++ === 0) Object.assign(base, { run, copy });
      base.bytes += bytes;
      heldBytes += bytes;
      continue;
    }
    add(run, copy, bytes, axis.born(copy), axis.freed(copy));
    const isRunning = copy === copies.firstOf(run) && endStep[run] > first;
    if (isRunning) add(run, -1, model.scratchSize(run), axis.start(run), axis.end(run));
  }
  return [...[resident, base].filter(({ bytes }) => bytes > 0), ...stacks.result, ...stacks.scratch];
}

export const bandAt = (bands: Band[], position: number, bytes: number) =>
  bands.find((band) =>
    band.pieces.some(
      ({ from, to, floor }) =>
        from <= position && position < to && floor <= bytes && bytes < floor + band.bytes,
    ),
  );
