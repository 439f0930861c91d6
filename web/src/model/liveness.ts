import { countUpTo } from "./bisect";
import type { PlanModel } from "./plan-model";

/** Stands for something that takes up memory: a copy, a run's scratch memory, or the graph's resident bytes. */
export type Holding = { bytes: number } & (
  | { kind: "result"; copy: number }
  | { kind: "scratch"; run: number }
  | { kind: "resident" }
);

export interface Holdings {
  /** The largest comes first, and among equals the oldest. */
  largest: Holding[];
  count: number;
  bytes: number;
}

/** Finds what is in memory at an event, listing no more than `limit` things. */
export function holdingsAt(model: PlanModel, event: number, limit: number): Holdings {
  const { startEvent, finishEvent, copies, graph } = model;
  const holdings: Holdings = { largest: [], count: 0, bytes: 0 };
  const { largest } = holdings;
  const add = (holding: Holding) => {
    const { bytes } = holding;
    if (bytes === 0 && holding.kind !== "result") return;
    holdings.count++;
    holdings.bytes += bytes;
    if (largest.length === limit && bytes <= largest[limit - 1].bytes) return;
    largest.splice(largest.findLastIndex((other) => other.bytes >= bytes) + 1, 0, holding);
    if (largest.length > limit) largest.pop();
  };
  add({ kind: "resident", bytes: graph.resident });
  for (let run = 0; run < model.runCount && startEvent[run] <= event; run++) {
    for (let copy = copies.firstOf(run); copy < copies.firstOf(run + 1); copy++) {
      const held = event < copies.freedEvent(copy) || event === finishEvent[run];
      if (held && copies.hasStorage(copy) && copies.bornEvent(copy) <= event)
        add({ kind: "result", copy, bytes: copies.bytes[copy] });
    }
    if (event < finishEvent[run]) add({ kind: "scratch", run, bytes: model.scratchSize(run) });
  }
  return holdings;
}

export type RunState = "running" | "live" | "dropped" | "waiting";

/** Tells how a run stands once `step` has started. It is live while any of its results is. */
export function runState(model: PlanModel, run: number | undefined, step: number): RunState {
  if (run === undefined || run > step) return "waiting";
  if (step < model.endStep[run]) return "running";
  return model.copies.madeBy(run).some((copy) => step < model.copies.endStep(copy)) ? "live" : "dropped";
}

/** Yields the runs that read a result of this one, ascending for each reading operator. */
export function* readersOf(model: PlanModel, run: number): Iterable<number> {
  const { graph, plan, replay, copies } = model;
  const nextRun = model.runsOf(plan.ops[run]).at(replay.repeat[run] + 1) ?? model.runCount;
  for (const op of graph.readers(plan.ops[run])) {
    const runs = model.runsOf(op);
    for (const reader of runs.subarray(countUpTo(runs, run), countUpTo(runs, nextRun))) {
      if (copies.readBy(reader).some((copy) => copies.run[copy] === run)) yield reader;
    }
  }
}

/** Says why an operator ran again. */
export interface Recomputation {
  /** It was run for these copies: those that are read or kept, or else all. */
  wanted: number[];
  /** They take this much memory. */
  bytes: number;
  /** This run made the copies before these. */
  earlier: number;
  /** The finish of this run dropped the last of those. It is missing if one is never dropped. */
  droppedBy?: number;
  /** This is the first run to read a new copy. */
  reader?: number;
  /** It is missing when no run starts between the drop and the recomputation. */
  gap?: { firstStep: number; lastStep: number; highestMemory: number };
}

export function explainRecomputation(model: PlanModel, run: number): Recomputation | undefined {
  const { copies } = model;
  const earlier = model.latestRun(model.plan.ops[run], run - 1);
  if (earlier === undefined) return undefined;
  const made = copies.madeBy(run);
  const used = made.filter((copy) => copies.freedBy[copy] !== run);
  const wanted = used.length > 0 ? used : made;
  const bytes = wanted.reduce((sum, copy) => sum + copies.bytes[copy], 0);
  let reader: number | undefined;
  for (const other of readersOf(model, run)) reader = Math.min(reader ?? other, other);

  const lastDropped = wanted
    .map((copy) => copy - copies.firstOf(run) + copies.firstOf(earlier))
    .reduce((a, b) => (copies.freedEvent(b) > copies.freedEvent(a) ? b : a));
  const droppedBy = copies.freedBy[lastDropped];
  if (droppedBy < 0) return { wanted, bytes, earlier, reader };
  const firstStep = model.endStep[droppedBy];
  const highestMemory = model.memory.max(model.startEvent[firstStep], model.startEvent[run]);
  const gap = firstStep < run ? { firstStep, lastStep: run - 1, highestMemory } : undefined;
  return { wanted, bytes, earlier, droppedBy, gap, reader };
}
