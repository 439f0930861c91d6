import type { Graph, Lifetimes } from "remat";
import { primes } from "./format";

/** Names the values of `Copies.kind` and of `PlanBuffers.copyKind`. */
export const STORAGE = { own: 0, inPlace: 1, view: 2, external: 3 } as const;

export const range = (from: number, to: number) => Array.from({ length: to - from }, (_, i) => from + i);

export const resultsOf = ({ resultBegin }: Graph, op: number) => range(resultBegin[op], resultBegin[op + 1]);

/** Returns what follows the name of an operator with several results, to say which is meant: "[1]". */
export function resultMark({ producer, resultBegin }: Graph, result: number): string {
  const op = producer[result];
  return resultBegin[op + 1] - resultBegin[op] > 1 ? `[${result - resultBegin[op]}]` : "";
}

/** Lists what copies need to know of their plan's runs. `PlanModel` explains each member. */
interface Runs {
  readonly graph: Graph;
  readonly replay: Lifetimes;
  readonly runCount: number;
  readonly finishEvent: Int32Array;
  readonly endStep: Int32Array;
  name(run: number): string;
}

/** A copy is one result of one run. These are a plan's, with their lives on the scale of events and of steps. */
export class PlanCopies {
  readonly count: number;
  readonly run: Int32Array;
  readonly bytes: Float64Array;
  readonly kind: Int32Array;
  readonly shares: Int32Array;
  /** A copy that is never freed has -1. */
  readonly freedBy: Int32Array;
  private readonly result: Int32Array;
  private readonly begin: Int32Array;

  constructor(private readonly model: Runs) {
    const { run, bytes, kind, shares, freedBy, result, begin } = model.replay.copies;
    this.count = run.length;
    this.run = run;
    this.bytes = bytes;
    this.kind = kind;
    this.shares = shares;
    this.freedBy = freedBy;
    this.result = result;
    this.begin = begin;
  }

  /** Returns the first copy of the run, or of those after it. */
  firstOf = (run: number) => this.begin[run];
  madeBy = (run: number) => range(this.begin[run], this.begin[run + 1]);

  readBy(run: number): Int32Array {
    const { read, readBegin } = this.model.replay;
    return read.subarray(readBegin[run], readBegin[run + 1]);
  }

  /** Returns the copies with storage that the run's finish frees. It made or read each, or read a view of it. */
  freedAfter(run: number): number[] {
    const stored = [...this.readBy(run), ...this.madeBy(run)].map(this.storageOf);
    const freed = stored.filter((copy) => this.freedBy[copy] === run && this.hasStorage(copy));
    return [...new Set(freed)].sort((a, b) => a - b);
  }

  hasStorage = (copy: number) => this.kind[copy] <= STORAGE.inPlace;
  storageOf = (copy: number) => (this.kind[copy] === STORAGE.view ? this.shares[copy] : copy);
  shape = (copy: number) => this.model.graph.shape(this.result[copy]);
  /** Returns the size as it was written, even for a view. */
  size = (copy: number) => this.model.graph.resultSize[this.result[copy]];
  isOutput = (copy: number) => this.model.graph.outputs.includes(this.result[copy]);

  /** Returns what follows its operator's name: "′[1]". */
  mark(copy: number): string {
    const { graph, replay } = this.model;
    return primes(replay.repeat[this.run[copy]]) + resultMark(graph, this.result[copy]);
  }

  label = (copy: number) => this.model.name(this.run[copy]) + this.mark(copy);

  /** It counts against the budget from this event. */
  bornEvent = (copy: number) => this.model.replay.events.counted[copy];

  /** Returns the event that frees it, or one past the last for a copy that is never freed. */
  freedEvent = (copy: number) =>
    this.freedBy[copy] < 0 ? 2 * this.model.runCount : this.model.finishEvent[this.freedBy[copy]];

  /** Returns the first step that starts without it. */
  endStep = (copy: number) =>
    this.freedBy[copy] < 0 ? this.model.runCount : this.model.endStep[this.freedBy[copy]];
}
