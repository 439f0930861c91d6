import { countBelow, countUpTo } from "./bisect";
import type { PlanModel } from "./plan-model";

export type AxisKind = "time" | "steps";

/** Says where a plan's runs and results lie along time, or along steps, where each start is one unit on. */
export class PlanAxis {
  /** The axis runs from 0 to here, which is never 0. */
  readonly extent: number;
  /** Each event lies at this position. The positions ascend. */
  readonly events: Float64Array;

  constructor(
    readonly model: PlanModel,
    readonly kind: AxisKind,
  ) {
    const { runCount, startEvent, finishEvent, endStep, replay } = model;
    const events = new Float64Array(2 * runCount);
    for (let run = 0; run < runCount; run++) {
      events[startEvent[run]] = kind === "time" ? replay.start[run] : run;
      events[finishEvent[run]] = kind === "time" ? model.end(run) : endStep[run];
    }
    this.events = events;
    this.extent = Math.max(1, events.at(-1) ?? 0);
  }

  start = (run: number) => this.events[this.model.startEvent[run]];
  end = (run: number) => this.events[this.model.finishEvent[run]];
  /** These return where a copy starts to count against the budget, and where it stops. */
  born = (copy: number) => this.events[this.model.copies.bornEvent(copy)];
  freed = (copy: number) => this.events[this.model.copies.freedEvent(copy)] ?? this.extent;

  /** Returns the last run to start at or before `position`, or else the first. */
  runAt(position: number): number {
    const { kind, model } = this;
    const started = kind === "time" ? countUpTo(model.replay.start, position) : Math.floor(position) + 1;
    return Math.max(0, Math.min(started, model.runCount) - 1);
  }

  /** Returns the most memory in use anywhere from `from` up to `to`, so that no zoom level hides a peak. */
  highestMemory(from: number, to: number): number {
    const first = countBelow(this.events, from);
    const last = to >= this.extent ? countUpTo(this.events, to) : countBelow(this.events, to);
    const carried =
      first > 0 && this.events[first] !== from
        ? this.model.replay.events.level[first - 1]
        : this.model.graph.resident;
    return Math.max(carried, this.model.memory.max(first, last));
  }
}

const axes = { time: new WeakMap<PlanModel, PlanAxis>(), steps: new WeakMap<PlanModel, PlanAxis>() };

/** Each axis is made once, as it is as long as its plan. */
export function axisOf(model: PlanModel, kind: AxisKind): PlanAxis {
  const axis = axes[kind].get(model) ?? new PlanAxis(model, kind);
  axes[kind].set(model, axis);
  return axis;
}
