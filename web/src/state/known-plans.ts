import type { Plan, Problem, Remat, Solution, SweepPoint } from "remat";
import { roundBudget } from "../model/format";
import type { Ground } from "./problem-tasks";

/** Each new budget sends them all to a worker. */
const MOST_KEPT = 8;

const NOTHING_KNOWN: Solution = {
  status: "unknown",
  time: 0,
  peak: 0,
  lowerBound: 0,
  memoryBound: { bytes: 0, held: Int32Array.of() },
};

/** A valid plan with its figures, and no claim about other plans. */
export const asSolution = (
  plan: Plan | undefined,
  { time, peak }: Pick<Solution, "time" | "peak">,
): Solution => ({
  ...NOTHING_KNOWN,
  status: "feasible",
  plan,
  time,
  peak,
});

export interface Known {
  /** The fastest that fits the budget. */
  best?: Solution;
  /** Whether that was found for this very budget, so that a search from it has little to add. */
  isForBudget: boolean;
  /** Whether the budget is a figure that the page offers for the sake of a plan, which a search alone may miss. */
  isOffered: boolean;
  /** The last one found, which need not fit. */
  last?: Solution;
}

/** The plans in hand for one graph, from which a budget gets its first answer. */
export class KnownPlans {
  private ground?: Ground;
  private recent: (SweepPoint & { lanes: number })[] = [];

  /** `offered` gives the plans behind the budgets that the page offers, such as the least. */
  constructor(
    private readonly remat: Remat,
    private readonly offered: (ground: Ground, lanes: number) => SweepPoint[],
  ) {}

  add(ground: Ground, { budget, lanes }: Pick<Problem, "budget" | "lanes">, solution: Solution) {
    const recent = this.ground === ground ? this.recent : [];
    const old = recent.find((point) => point.budget === budget && point.lanes === lanes);
    if (!solution.plan || (old && old.solution.time < solution.time)) return;
    this.ground = ground;
    this.recent = [...recent.filter((point) => point !== old), { budget, lanes, solution }].slice(-MOST_KEPT);
  }

  /** `others` are valid for the problem. */
  async lookUp(ground: Ground, problem: Problem, others: Solution[]): Promise<Known> {
    const { budget, lanes, graph } = problem;
    const recent = this.ground === ground ? this.recent.filter((point) => point.lanes === lanes) : [];
    const offered = this.offered(ground, lanes).filter(({ solution }) => solution.peak <= budget);
    const points = [...recent, ...offered, ...others.map((solution) => ({ budget, solution }))];
    const best = await this.combine(problem, undefined, points);
    return {
      best: best.plan && best,
      // Only what a search has found names a phase.
      isForBudget: recent.some(
        ({ budget: own, solution }) => own === budget && solution.phase && solution.time === best.time,
      ),
      isOffered: offered.some((point) => roundBudget(point.budget, graph) === budget),
      last: recent.at(-1)?.solution,
    };
  }

  /** A solution for the problem's budget, with whatever plans and proofs the points add to it. */
  async combine(problem: Problem, solution: Solution | undefined, points: SweepPoint[]): Promise<Solution> {
    const { budget } = problem;
    const own = solution ?? NOTHING_KNOWN;
    if (points.length === 0) return own;
    const curve = await this.remat.mergePoints(problem, [
      { budget, solution: own },
      ...points.map(({ budget, solution }) => ({ budget, solution })),
    ]);
    return { ...(curve.find((point) => point.budget === budget)?.solution ?? own), stopped: own.stopped };
  }
}
