import type { CallOptions, Engine } from "../engine/engine.js";
import type { Graph } from "../engine/graph.js";

/** When a result starts to count against the budget: as its operator starts, or once that has finished. */
export type MemoryRule = "additive" | "overlap";

/** Everything that decides whether a plan is valid. Spread it to change a field. */
export interface Problem {
  graph: Graph;
  /** In bytes. No limit is `Number.MAX_SAFE_INTEGER`, and `Infinity` is read as that. */
  budget: number;
  rule: MemoryRule;
  /** This operator, the graph's outputs and what they depend on must run. With neither, every operator must. */
  output?: number;
  /** How many runs may be in progress at once; may be `Infinity`. */
  lanes: number;
  recompute: boolean;
  /** Every operator must run, whatever the outputs are. */
  requireAll?: boolean;
}

export interface Plan {
  /** The operator of each run, by start time, as positions in the graph. */
  ops: Int32Array;
  /** The start of each run. Missing when every run starts as the one before it ends. */
  starts?: Float64Array;
}

/** The first thing wrong with a plan. */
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
  /** From 0; the plan's length for "required-not-run". */
  run: number;
  /** A sentence for people, which counts steps from 1. */
  message: string;
}

/**
 * What a plan does, with one entry for each run in every array. The arrays stop before a run that cannot be
 * made at all; a plan that is over budget or incomplete is replayed to its end. Memory includes the
 * graph's resident bytes.
 */
export interface Replay {
  start: Float64Array;
  finish: Float64Array;
  lane: Int32Array;
  /** How many earlier runs the operator had: above 0 for a recomputation. */
  repeat: Int32Array;
  memoryBefore: Float64Array;
  memoryDuring: Float64Array;
  /** Once the run has finished, with its own results even if nobody reads them. */
  memoryAfter: Float64Array;
  /** This much is left once those unread results have been freed. */
  memoryLeft: Float64Array;
  /** Runs in the order in which they finish. */
  finishOrder: Int32Array;
  time: number;
  peak: number;
  /** The first run at whose start or finish memory is at its peak. */
  peakRun: number;
  /** Missing for a valid plan. */
  violation?: Violation;
}

/**
 * One entry for each result of each run. Result k of a run is copy `begin[run] + k`. It takes `bytes` from the
 * event that `Events.counted` gives until the finish of `freedBy`.
 */
export interface Copies {
  /** One longer than the plan. */
  begin: Int32Array;
  run: Int32Array;
  /** Its position among the graph's results. */
  result: Int32Array;
  /** 0 for a view or an external result. */
  bytes: Float64Array;
  /** Whether it has storage of its own (0), is in place (1), a view (2) or external (3). */
  kind: Int32Array;
  /** The copy whose storage it takes (in place) or shows (a view), or else itself. */
  shares: Int32Array;
  /** The reader that finishes last, those of its views included, or else its own run. -1 if it is never freed. */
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

/** What a plan does with the operators of one module or of one kind. */
export interface BreakdownRow {
  /** A module's dotted path, or a kind. */
  name: string;
  /** For a module, the position of the row that includes it. */
  parent?: number;
  /** For a module that is split, how many pieces it has, and otherwise 0. */
  pieces: number;
  /** Those that run, and those of them that run again. */
  operators: number;
  recomputedOperators: number;
  recomputations: number;
  /** The bytes of their results that are alive at `Breakdown.run`. */
  kept: number;
  /** How many more would be without recomputation. Below 0 where results are held for a recomputation. */
  saved: number;
  /** Of running each once, and of the recomputations. */
  baseTime: number;
  paidTime: number;
}

export interface Breakdown {
  /** The run at which the same order would have its peak if nothing were recomputed. */
  run: number;
  total: BreakdownRow;
  /** Each before those inside it, which it includes. Empty for a graph without scopes. */
  modules: BreakdownRow[];
  /** By falling time paid, then by falling bytes saved and kept. */
  kinds: BreakdownRow[];
  /** What is split, such as "layers.*.mlp (24 modules) in 4 pieces". Empty if nothing is. */
  split: string;
}

/** The place where memory cannot be lowered, and what fills it there. */
export interface MemoryFloor {
  op?: number;
  /** The scope of `op`, or else of the largest tensor that has one, or "". */
  module: string;
  /** Results that take memory, largest first. */
  tensors: Int32Array;
}

/** What a plan is compared with. It does not depend on the budget or the lanes. */
export interface Baseline {
  /** The operators that must run, once each and in file order. */
  plan: Plan;
  /** That plan's time, which is the sequential time with no recomputation. */
  time: number;
  peak: number;
  /** The peak of running every operator, required or not. A budget of p% is resident + p% of the rest. */
  fileOrderPeak: number;
}

/** What `torch.utils.checkpoint` on every block does, as replayed. */
export interface Checkpointing {
  plan: Plan;
  /** How many blocks run again. A block is a scope up to its first number, as in "layers.3". */
  blocks: number;
  time: number;
  peak: number;
}

export interface PlanApi {
  /** Runs any plan by the rules, trusting nothing. */
  replay(problem: Problem, plan: Plan, options?: CallOptions): Promise<Replay>;
  /** The same replay, with the life of every copy of every result. */
  lifetimes(problem: Problem, plan: Plan, options?: CallOptions): Promise<Lifetimes>;
  /** What is kept and what is recomputed, by module and by kind of operator. */
  breakdown(problem: Problem, plan: Plan, options?: CallOptions): Promise<Breakdown>;
  /** For the place of a solution's `memoryBound`, or for the step at which a plan has its peak. */
  memoryFloor(
    problem: Problem,
    place: Plan | { op?: number; held: Int32Array },
    options?: CallOptions,
  ): Promise<MemoryFloor>;
  baseline(problem: Problem, options?: CallOptions): Promise<Baseline>;
  /** Starts the plan's runs in their order on the lanes, each as early as its inputs and the budget allow. */
  schedule(problem: Problem, plan: Plan, options?: CallOptions): Promise<Plan>;
  /** Ignores the budget. Missing if no block has a forward and a backward pass with anything to recompute. */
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
