import type { Plan, Problem, Remat, Solution, SweepPoint } from "remat";
import type { Ground } from "./problem-tasks";

/** Each move of the slider sends them all to a worker. */
const MOST_KEPT = 8;

const NOTHING_KNOWN: Solution = {
  status: "unknown",
  time: 0,
  peak: 0,
  lowerBound: 0,
  memoryBound: { bytes: 0, held: Int32Array.of() },
};

/** The plans for the last few budgets of one problem, from which another budget gets its first answer. */
export class RecentPlans {
  private subject?: { ground: Ground; lanes: number };
  private points: SweepPoint[] = [];

  /** `least` gives the sequential plan with the least peak, once that is known. */
  constructor(
    private readonly remat: Remat,
    private readonly least: () => Solution | undefined,
  ) {}

  add(ground: Ground, { budget, lanes }: Problem, solution: Solution) {
    if (!solution.plan) return;
    const others = this.pointsOf(ground, lanes).filter((point) => point.budget !== budget);
    this.subject = { ground, lanes };
    this.points = [...others, { budget, solution }].slice(-MOST_KEPT);
  }

  /** The best known solution that fits, if any does, and a plan to start from, which need not fit. */
  async bestFor(ground: Ground, problem: Problem): Promise<{ solution?: Solution; start?: Plan }> {
    const { budget, lanes } = problem;
    const recent = this.pointsOf(ground, lanes);
    const least = this.least();
    // Its bound on time is for one lane.
    const lowest = least?.plan ? [{ budget: least.peak, solution: { ...least, lowerBound: 0 } }] : [];
    const asked = { budget, solution: NOTHING_KNOWN };
    const curve = await this.remat.mergePoints(problem, [asked, ...recent, ...lowest]);
    const solution = curve.find((point) => point.budget === budget)?.solution;
    return solution?.plan ? { solution, start: solution.plan } : { start: recent.at(-1)?.solution.plan };
  }

  private pointsOf(ground: Ground, lanes: number) {
    return this.subject?.ground === ground && this.subject.lanes === lanes ? this.points : [];
  }
}
