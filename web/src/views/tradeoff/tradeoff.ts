import { computed, effect, signal } from "@preact/signals";
import type { Checkpointing, Problem, SweepPoint } from "remat";
import type { Effort } from "../../state/snapshot";
import { Task } from "../../state/task";
import type { Workbench } from "../../state/workbench";

/** The curve for the present graph: a quick sweep, any refinements, and the budgets that the user has solved. */
export class Tradeoff {
  readonly sweep: Task<SweepPoint[]>;
  /** Only on one lane, as that plan is sequential. */
  readonly checkpointing: Task<Checkpointing | undefined>;
  /** What the curve is of. It starts afresh when this changes. */
  private readonly subject;
  private readonly shown = signal<{ subject: Problem; points: SweepPoint[] } | undefined>(undefined);
  private readonly refinement = signal<{ subject?: object; effort: Effort } | undefined>(undefined);
  /** The points of earlier sweeps and of the user's own searches, and those of the latest sweep. */
  private sources?: { subject: Problem; kept: SweepPoint[]; swept: SweepPoint[] };
  private merging = Promise.resolve();

  readonly points = computed(
    () => (this.shown.value?.subject === this.subject.value && this.shown.value?.points) || [],
  );
  readonly effort = computed(
    () => (this.refinement.value?.subject === this.subject.value && this.refinement.value?.effort) || "quick",
  );

  constructor(private readonly workbench: Workbench) {
    const { remat, inputs, ground } = workbench;
    const [lanes, seed] = [inputs.setting("lanes"), inputs.setting("seed")];
    this.subject = computed(
      () => ground.value.value && { ...ground.value.value.problem, lanes: lanes.value },
    );
    this.checkpointing = new Task(() => {
      const problem = this.subject.value;
      return problem?.lanes === 1 ? () => remat.checkpointBlocks(problem) : undefined;
    });
    this.sweep = new Task<SweepPoint[]>(() => {
      const problem = this.subject.value;
      if (!problem) return;
      const options = { effort: this.effort.value, seed: seed.value };
      return async ({ signal, publish, setProgress }) => {
        await inputs.settle(signal);
        const sources = this.sourcesOf(problem);
        const onResult = (points: SweepPoint[]) => {
          sources.swept = points;
          publish(points);
          this.merge();
        };
        const points = await remat.sweep(problem, { ...options, signal, onResult, onProgress: setProgress });
        await this.merging;
        return points;
      };
    });
  }

  refine(effort: Effort) {
    if (this.sources) this.sources.kept = this.points.value;
    this.refinement.value = { subject: this.subject.value, effort };
  }

  follow(): () => void {
    const stopSweep = this.sweep.follow();
    const stopCheckpointing = this.checkpointing.follow();
    const stopAdding = effect(() => {
      const subject = this.subject.value;
      const { search } = this.workbench;
      const { problem, solution, given } = (search.state.value !== "running" && search.value.value) || {};
      // A plan that was given is one of these points already.
      if (!subject || !problem || !solution?.plan || given) return;
      const sources = this.sourcesOf(subject);
      if (sources.kept.some((point) => point.solution === solution)) return;
      sources.kept = [...sources.kept, { budget: problem.budget, solution }];
      this.merge();
    });
    return () => {
      stopSweep();
      stopCheckpointing();
      stopAdding();
    };
  }

  private sourcesOf(subject: Problem) {
    if (this.sources?.subject !== subject) this.sources = { subject, kept: [], swept: [] };
    return this.sources;
  }

  /** One merge at a time, so that an older curve never replaces a newer. */
  private merge() {
    const show = async () => {
      const { subject, kept = [], swept = [] } = this.sources ?? {};
      const top = swept.at(-1)?.budget;
      if (!subject || top === undefined) return;
      // A budget far beyond the sweep's would squeeze the part of the curve that matters.
      const points = await this.workbench.remat
        .mergePoints(subject, [...swept, ...kept.filter(({ budget }) => budget <= top)])
        // The sweep's own points are a true curve too.
        .catch(() => swept);
      this.shown.value = { subject, points: points.filter(({ solution }) => solution.plan) };
    };
    this.merging = this.merging.then(show);
  }
}

export const makeTradeoff = (workbench: Workbench) => new Tradeoff(workbench);
