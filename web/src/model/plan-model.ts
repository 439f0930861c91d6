import type { Graph, Lifetimes, Plan, Problem, Replay } from "remat";
import { countUpTo } from "./bisect";
import { PlanCopies } from "./copies";
import { formatMoment, formatTime, primes } from "./format";
import { RangeMax } from "./range-max";

export interface Lane {
  /** The runs are in ascending order. */
  runs: Int32Array;
  /** Entry n counts the recomputations among the lane's first n runs. */
  recomputed: Int32Array;
}

/**
 * Indexes a replayed plan for drawing. Every figure is the replay's.
 *
 * An "event" is a run's start or finish, numbered in the order in which the replay meets them.
 */
export class PlanModel {
  readonly graph: Graph;
  readonly copies: PlanCopies;
  /** It is less than the plan's length when one of its runs cannot be made. */
  readonly runCount: number;
  readonly startEvent: Int32Array;
  readonly finishEvent: Int32Array;
  /** For each run, this is the first step that starts after it has finished. */
  readonly endStep: Int32Array;
  readonly recomputations: Int32Array;
  readonly recomputeTime: number;
  private readonly laneCount: number;
  /** These are made on first use, so that a long plan can be indexed over several tasks. */
  private readonly indices: { memory?: RangeMax; lanes?: Lane[]; runsByOp?: Groups } = {};

  constructor(
    readonly problem: Problem,
    readonly plan: Plan,
    readonly replay: Lifetimes,
  ) {
    const count = replay.start.length;
    this.graph = problem.graph;
    this.runCount = count;
    this.copies = new PlanCopies(this);
    this.startEvent = replay.events.start;
    this.finishEvent = replay.events.finish;
    this.endStep = replay.events.nextRun;

    let laneCount = 1;
    let recomputeTime = 0;
    const recomputations: number[] = [];
    for (let run = 0; run < count; run++) {
      laneCount = Math.max(laneCount, replay.lane[run] + 1);
      if (replay.repeat[run] === 0) continue;
      recomputations.push(run);
      recomputeTime += this.duration(run);
    }
    this.laneCount = laneCount;
    this.recomputations = Int32Array.from(recomputations);
    this.recomputeTime = recomputeTime;
  }

  /** Finds the most memory in use at each event, which counts a result that is freed at once. */
  get memory(): RangeMax {
    this.indices.memory ??= new RangeMax(this.replay.events.memory);
    return this.indices.memory;
  }

  get lanes(): Lane[] {
    this.indices.lanes ??= makeLanes(this.replay, this.laneCount);
    return this.indices.lanes;
  }

  private get runsByOp(): Groups {
    this.indices.runsByOp ??= groupRuns(this.plan.ops.subarray(0, this.runCount), this.graph.size);
    return this.indices.runsByOp;
  }

  name = (run: number) => this.graph.name(this.plan.ops[run]);
  /** Returns the name with a recomputation's mark. */
  label = (run: number) => this.name(run) + primes(this.replay.repeat[run]);
  duration = (run: number) => this.end(run) - this.replay.start[run];
  end = (run: number) => this.replay.finish[run];
  scope = (run: number) => this.graph.scope(this.plan.ops[run]);
  scratchSize = (run: number) => this.graph.runMem[this.plan.ops[run]];
  isRecomputation = (run: number) => this.replay.repeat[run] > 0;
  /** Returns the operator's runs in ascending order. */
  runsOf = (op: number) => group(this.runsByOp, op);

  /** Writes a moment of the plan, in words precise enough to tell it from one that is `step` away. */
  moment = (time: number, step: number) =>
    this.graph.timeUnit
      ? formatMoment(time, this.replay.time, step, this.graph)
      : formatTime(time, this.graph);

  /** Writes a stretch of time, as in "20 to 22". */
  span(from: number, to: number): string {
    const step = (to - from) / 10;
    return `${this.moment(from, step)} to ${this.moment(to, step)}`;
  }

  /** Returns the operator's last run at or before `run`. */
  latestRun(op: number, run: number): number | undefined {
    const runs = this.runsOf(op);
    return runs[countUpTo(runs, run) - 1];
  }

  /** Returns the event at which memory is at its peak. */
  get peakEvent(): number {
    const { peak, peakRun, memoryDuring } = this.replay;
    return memoryDuring[peakRun] === peak ? this.startEvent[peakRun] : this.finishEvent[peakRun];
  }
}

function makeLanes(replay: Replay, count: number): Lane[] {
  const byLane = groupRuns(replay.lane, count);
  return Array.from({ length: count }, (_, lane) => makeLane(group(byLane, lane), replay));
}

function makeLane(runs: Int32Array, { repeat }: Replay): Lane {
  const recomputed = new Int32Array(runs.length + 1);
  for (let i = 0; i < runs.length; i++) recomputed[i + 1] = recomputed[i] + (repeat[runs[i]] > 0 ? 1 : 0);
  return { runs, recomputed };
}

interface Groups {
  runs: Int32Array;
  begin: Int32Array;
}

const group = ({ runs, begin }: Groups, key: number) => runs.subarray(begin[key], begin[key + 1]);

function groupRuns(keys: Int32Array, keyCount: number): Groups {
  const begin = new Int32Array(keyCount + 1);
  for (let run = 0; run < keys.length; run++) begin[keys[run]]++;
  for (let key = 0; key < keyCount; key++) begin[key + 1] += begin[key];
  const runs = new Int32Array(keys.length);
  for (let run = keys.length - 1; run >= 0; run--) runs[--begin[keys[run]]] = run;
  return { runs, begin };
}
