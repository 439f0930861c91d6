import { batch, computed, effect, type ReadonlySignal, signal } from "@preact/signals";
import { clamp, panRange, placeRange, type Range, zoomRange } from "../draw/scale";
import { type AxisKind, axisOf } from "../model/plan-axis";
import type { PlanModel } from "../model/plan-model";
import type { Selection } from "./snapshot";

const PEAK: Selection = { kind: "peak" };
/** Play takes about this long, within the bounds on a single step. */
const PLAY = { totalMs: 20_000, slowestMs: 800, fastestMs: 60 };

export interface FocusMark {
  selection: Selection;
  range: Range | null;
}

/** The selection, the cursor and the stretch of the axis that all views share. */
export class Focus {
  readonly axisKind = signal<AxisKind>("time");
  readonly playing = signal(false);
  /** These two are as asked for. `selection` and `range` fit them to the plan, which may change under them. */
  readonly wantedSelection = signal(PEAK);
  readonly wantedRange = signal<Range | null>(null);

  readonly selection = computed((): Selection => {
    const wanted = this.wantedSelection.value;
    return wanted.kind === "run" && !(wanted.run < this.runCount) ? PEAK : wanted;
  });
  /** The step that the views show, from 0. */
  readonly cursor = computed(() => {
    const selection = this.selection.value;
    if (selection.kind === "op" || this.runCount === 0) return undefined;
    return selection.kind === "run" ? selection.run : this.model.value?.replay.peakRun;
  });
  readonly axis = computed(() => this.model.value && axisOf(this.model.value, this.axisKind.value));
  readonly range = computed(() => {
    const { from, to } = this.wantedRange.value ?? { from: 0, to: this.extent };
    return placeRange(from, to - from, this.extent);
  });

  constructor(private readonly model: ReadonlySignal<PlanModel | undefined>) {}

  select(selection: Selection) {
    batch(() => {
      this.wantedSelection.value = selection;
      this.revealCursor();
    });
  }

  selectRun = (run: number) =>
    this.select({ kind: "run", run: clamp(run, 0, Math.max(this.runCount - 1, 0)) });
  selectPeak = () => this.select(PEAK);
  step = (by: number) => this.selectRun((this.cursor.value ?? -1) + by);

  /** Selects the operator's run that matters at the cursor: its latest, or else its first. */
  selectOp(op: number) {
    const model = this.model.value;
    const run = model?.latestRun(op, this.cursor.value ?? 0) ?? model?.runsOf(op)[0];
    this.select(run === undefined ? { kind: "op", op } : { kind: "run", run });
  }

  /** Goes to the recomputation after the cursor, or round to the first. */
  nextRecomputation = () => {
    const runs = this.model.value?.recomputations;
    const cursor = this.selection.value.kind === "run" ? (this.cursor.value ?? -1) : -1;
    if (runs?.length) this.selectRun(runs.find((run) => run > cursor) ?? runs[0]);
  };

  togglePlay = () => {
    const fromStart = this.selection.value.kind !== "run" || this.cursor.value === this.runCount - 1;
    if (!this.playing.value && fromStart) this.selectRun(0);
    this.playing.value = !this.playing.value;
  };

  zoom = (factor: number, share = this.cursorShare()) =>
    this.show(zoomRange(this.range.value, factor, share, this.extent));
  pan = (share: number) => this.show(panRange(this.range.value, share, this.extent));
  showAll = () => this.show({ from: 0, to: this.extent });

  centreOn(position: number) {
    const { from, to } = this.range.value;
    this.show(placeRange(position - (to - from) / 2, to - from, this.extent));
  }

  /** Keeps the same runs in sight. */
  setAxis = (kind: AxisKind) => {
    const old = this.axis.value;
    const range = this.wantedRange.value && this.range.value;
    batch(() => {
      this.axisKind.value = kind;
      const axis = this.axis.value;
      if (old && axis && range && this.runCount > 0) {
        this.show({ from: axis.start(old.runAt(range.from)), to: axis.end(old.runAt(range.to)) });
      }
    });
  };

  /** What `reset` can come back to. */
  get mark(): FocusMark {
    return { selection: this.wantedSelection.value, range: this.wantedRange.value };
  }

  reset({ selection, range }: FocusMark = { selection: PEAK, range: null }) {
    batch(() => {
      this.wantedSelection.value = selection;
      this.wantedRange.value = range;
      this.playing.value = false;
    });
  }

  follow(): () => void {
    return effect(() => {
      if (!this.playing.value) return;
      const timer = setInterval(
        () => {
          this.step(1);
          if ((this.cursor.value ?? 0) >= this.runCount - 1) this.playing.value = false;
        },
        clamp(PLAY.totalMs / this.runCount, PLAY.fastestMs, PLAY.slowestMs),
      );
      return () => clearInterval(timer);
    });
  }

  private get runCount() {
    return this.model.value?.runCount ?? 0;
  }

  private get extent() {
    return this.axis.value?.extent ?? 1;
  }

  private show(range: Range) {
    this.wantedRange.value = range.to - range.from >= this.extent ? null : range;
  }

  /** How far across the range the cursor is, or the middle when it is out of sight. */
  private cursorShare(): number {
    const [axis, cursor, { from, to }] = [this.axis.value, this.cursor.value, this.range.value];
    if (!axis || cursor === undefined) return 0.5;
    const share = ((axis.start(cursor) + axis.end(cursor)) / 2 - from) / (to - from);
    return share >= 0 && share <= 1 ? share : 0.5;
  }

  private revealCursor() {
    const [axis, cursor, { from, to }] = [this.axis.value, this.cursor.value, this.range.value];
    if (!axis || cursor === undefined) return;
    if (axis.end(cursor) <= from || axis.start(cursor) >= to) this.centreOn(axis.start(cursor));
  }
}
