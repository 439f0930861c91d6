import type { CallOptions, Engine } from "../engine/engine.js";
import type { Graph } from "../engine/graph.js";

/** Says when a result starts to count against the budget: as its operator starts, or once that has finished. */
export type MemoryRule = "additive" | "overlap";

/** Holds everything that decides whether a plan is valid. Spread it to change a field. */
export interface Problem {
  graph: Graph;
  /** The budget counts bytes. No limit is `Number.MAX_SAFE_INTEGER`, and `Infinity` is read as that. */
  budget: number;
  rule: MemoryRule;
  /** This operator, the graph's outputs and what they depend on must run. With neither, every operator must. */
  output?: number;
  /** No more than this many runs may be in progress at once. It may be `Infinity`. */
  lanes: number;
  recompute: boolean;
  /** If true, every operator must run, whatever the outputs are. */
  requireAll?: boolean;
}

export interface Plan {
  /** Lists the operator of each run, by start time, as positions in the graph. */
  ops: Int32Array;
  /** Give one start time for each run, or leave it out if every run starts as the one before it ends. */
  starts?: Float64Array;
}

/** Describes the first thing wrong with a plan. */
export interface Violation {
  kind:
    | "unknown-operator"
    | "input-not-run"
    | "input-not-finished"
    | "starts-out-of-order"
    | "no-free-lane"
    | "run-again"
    | "too-long"
    | "over-budget"
    | "required-not-run";
  /** This run, counted from 0, is at fault. For "required-not-run" it is the plan's length. */
  run: number;
  /** The message is a sentence for people, which counts steps from 1. */
  message: string;
}

/**
 * Records what a plan does, with one entry for each run in every array. The arrays stop before a run that cannot be
 * made at all; a plan that is over budget or incomplete is replayed to its end. Memory includes the
 * graph's resident bytes.
 */
export interface Replay {
  start: Float64Array;
  finish: Float64Array;
  lane: Int32Array;
  /** Counts the operator's earlier runs, so it is above 0 for a recomputation. */
  repeat: Int32Array;
  memoryBefore: Float64Array;
  memoryDuring: Float64Array;
  /** This much memory is in use as the run finishes, with its own results even if nobody reads them. */
  memoryAfter: Float64Array;
  /** This much is left once those unread results have been freed. */
  memoryLeft: Float64Array;
  /** Lists the runs in the order in which they finish. */
  finishOrder: Int32Array;
  time: number;
  peak: number;
  /** Memory first reaches its peak at the start or the finish of this run. */
  peakRun: number;
  /** A plan is valid only if this is missing, so check it before relying on the figures. */
  violation?: Violation;
}

/**
 * Has one entry for each result of each run. Result k of a run is copy `begin[run] + k`. It takes `bytes` from the
 * event that `Events.counted` gives until the finish of `freedBy`.
 */
export interface Copies {
  /** It has one more entry than the plan has runs. */
  begin: Int32Array;
  run: Int32Array;
  /** This is its position among the graph's results. */
  result: Int32Array;
  /** A view or an external result takes 0 bytes. */
  bytes: Float64Array;
  /** Says whether it has storage of its own (0), is in place (1), a view (2) or external (3). */
  kind: Int32Array;
  /** This is the copy whose storage it takes (in place) or shows (a view), or else itself. */
  shares: Int32Array;
  /**
   * It is freed by the reader that finishes last, those of its views included, or else by its own run. -1
   * means never.
   */
  freedBy: Int32Array;
}

/**
 * An event is the start or the finish of a run. Events are numbered from 0 in the order in which they happen,
 * and runs that finish at a moment do so before others start at it.
 */
export interface Events {
  /** Each run starts and finishes at these events. */
  start: Int32Array;
  finish: Int32Array;
  /** For each run, this is the first run to start after it has finished, or else the number of runs. */
  nextRun: Int32Array;
  /** Each copy counts against the budget from this event. */
  counted: Int32Array;
  /** This much memory is in use at each event, with results that nobody reads. */
  memory: Float64Array;
  /** This much is in use from each event until the next. */
  level: Float64Array;
}

/** Adds to a replay the life of every copy, and the order of events. */
export interface Lifetimes extends Replay {
  copies: Copies;
  events: Events;
  /** The copies that each run reads are `read[readBegin[run]]` up to `readBegin[run + 1]`. */
  read: Int32Array;
  readBegin: Int32Array;
}

/** Sums up what a plan does with the operators of one module or of one kind. */
export interface BreakdownRow {
  /** The name is a module's dotted path, or a kind. */
  name: string;
  /** A module is included in the row at this position, unless it is outermost. */
  parent?: number;
  /** A module that is split has this many pieces. Any other row has 0. */
  pieces: number;
  /** These count the operators that run, those of them that run again, and their repeated runs. */
  operators: number;
  recomputedOperators: number;
  recomputations: number;
  /** This many bytes of their results are alive at `Breakdown.run`. */
  kept: number;
  /** This many more would be alive without recomputation. It is below 0 where results are held for a recomputation. */
  saved: number;
  /** Running each operator once takes `baseTime`, and the recomputations take `paidTime`. */
  baseTime: number;
  paidTime: number;
}

export interface Breakdown {
  /** The rows count memory at this run, where the order would have its peak if nothing were recomputed. */
  run: number;
  total: BreakdownRow;
  /** Each module comes before those inside it, which it includes. A graph without scopes has none. */
  modules: BreakdownRow[];
  /** The kinds are sorted by falling time paid, then by falling bytes saved and kept. */
  kinds: BreakdownRow[];
  /** This says what is split, as in "layers.*.mlp (24 modules) in 4 pieces". It is empty if nothing is. */
  split: string;
}

/** Names the place where memory cannot be lowered, and what fills it there. */
export interface MemoryFloor {
  op?: number;
  /** This is the scope of `op`, or else of the largest tensor that has one, or "". */
  module: string;
  /** These results take memory there. The largest comes first. */
  tensors: Int32Array;
}

/** Holds what a plan is compared with. It does not depend on the budget or the lanes. */
export interface Baseline {
  /** It runs the required operators once each, in file order. */
  plan: Plan;
  /** This is that plan's time, which is the sequential time with no recomputation. */
  time: number;
  peak: number;
  /** This is the peak of running every operator, required or not. A budget of p% is resident + p% of the rest. */
  fileOrderPeak: number;
}

/** Says what `torch.utils.checkpoint` on every block does, as replayed. */
export interface Checkpointing {
  plan: Plan;
  /** This many blocks run again. A block is a scope up to its first number, as in "layers.3". */
  blocks: number;
  time: number;
  peak: number;
}

export interface PlanApi {
  /** Runs any plan by the rules, trusting nothing. */
  replay(problem: Problem, plan: Plan, options?: CallOptions): Promise<Replay>;
  /** Gives the same replay, with the life of every copy of every result. */
  lifetimes(problem: Problem, plan: Plan, options?: CallOptions): Promise<Lifetimes>;
  /** Tells what is kept and what is recomputed, by module and by kind of operator. */
  breakdown(problem: Problem, plan: Plan, options?: CallOptions): Promise<Breakdown>;
  /** Explains the place of a solution's `memoryBound`, or the step at which a plan has its peak. */
  memoryFloor(
    problem: Problem,
    place: Plan | { op?: number; held: Int32Array },
    options?: CallOptions,
  ): Promise<MemoryFloor>;
  baseline(problem: Problem, options?: CallOptions): Promise<Baseline>;
  /** Starts the plan's runs in their order on the lanes, each as early as its inputs and the budget allow. */
  schedule(problem: Problem, plan: Plan, options?: CallOptions): Promise<Plan>;
  /**
   * It ignores the budget, and gives nothing if no block has a forward and a backward pass with anything to
   * recompute.
   */
  checkpointBlocks(problem: Problem, options?: CallOptions): Promise<Checkpointing | undefined>;
}

export function planApi(engine: Engine): PlanApi {
  return {
    replay: (problem, plan, options) => engine.call("replay", { ...problem, plan }, options),
    lifetimes: (problem, plan, options) => engine.call("lifetimes", { ...problem, plan }, options),
    breakdown: (problem, plan, options) => engine.call("breakdown", { ...problem, plan }, options),
    memoryFloor: (problem, place, options) => engine.call("memoryFloor", { ...problem, place }, options),
    baseline: (problem, options) => engine.call("baseline", { ...problem }, options),
    schedule: (problem, plan, options) => engine.call("schedule", { ...problem, plan }, options),
    checkpointBlocks: (problem, options) => engine.call("checkpointBlocks", { ...problem }, options),
  };
}
