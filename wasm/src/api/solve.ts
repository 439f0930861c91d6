import { type CallOptions, type Engine, markStopped, type SearchOptions } from "../engine/engine.js";
import type { Plan, Problem } from "./plan.js";

/** "optimal" and "infeasible" are proved. "unknown" means that no plan was found, but one may exist. */
export type Status = "optimal" | "feasible" | "infeasible" | "unknown";

/** A budget below which no plan exists. */
export interface MemoryBound {
  bytes: number;
  /** The operator at or around which that much must be held, when a single place is the reason. */
  op?: number;
  /** Results that must be held together there, by their positions among the graph's results. */
  held: Int32Array;
}

/** A budget at most 1% above the least one, at which a plan is at least 5% faster. */
export interface Knee {
  /** The plan's peak. */
  budget: number;
  time: number;
  plan: Plan;
}

export interface Solution {
  status: Status;
  /** Valid for the problem. Missing for "infeasible" and "unknown". */
  plan?: Plan;
  time: number;
  peak: number;
  /** No valid plan takes less time. */
  lowerBound: number;
  /** With a plan: the time less the bound, as a share of the time. */
  gap?: number;
  memoryBound: MemoryBound;
  /** Without a plan: the least budget for which one was seen. */
  workingBudget?: number;
  /** From `minMemory`, `leastMemory` and `advise`, if the last few bytes of the least budget cost much time. */
  knee?: Knee;
  /** Without a plan: the most runs that a plan may have, if one that fits was given up for having more. */
  runCap?: number;
  /** The phase of the search that last improved the plan, or "start". */
  phase?: string;
  /** Set when the signal or the time limit ended the search, so that the same call may give another result. */
  stopped?: boolean;
}

export interface SolveOptions<Result = Solution> extends SearchOptions<Result> {
  /** Ends the search once the plan is within this many percent of its bound. */
  gap?: number;
  /** A plan to improve. It must be valid but for the budget; if it fits, the result is never worse. */
  start?: Plan;
  /** Phases of the search to switch off, by the names that `Solution.phase` gives. */
  skip?: readonly string[];
}

export interface LeastMemory {
  withoutRecompute: Solution;
  /** Missing if the problem forbids recomputation. */
  withRecompute?: Solution;
}

/** What to ask for instead when `solve` finds no plan. */
export interface Advice {
  /**
   * The solution that was given, with what `minMemory` has found: its bound, its knee, and its peak as the
   * working budget. `solve` with the same options finds a plan in that budget, unless `stopped`.
   */
  solution: Solution;
  /** A plan that fits in the working budget. It may be missing until the search is over. */
  plan?: Plan;
  /** Whether a plan fits in the problem's own budget under the overlap rule. */
  fitsByOverlap: boolean;
  /** Whether one fits if recomputation is allowed. */
  fitsByRecomputing: boolean;
  stopped?: boolean;
}

export interface SweepPoint {
  budget: number;
  solution: Solution;
}

export interface SweepOptions extends SolveOptions<SweepPoint[]> {
  /** By default up to 12, from the least found to where more memory stops helping, closest where time falls most. */
  budgets?: readonly number[];
}

export interface SolveApi {
  /** Finds the fastest plan within the budget, and among equally fast ones the one with the least peak. */
  solve(problem: Problem, options?: SolveOptions): Promise<Solution>;
  /** Finds out by trying what would work instead. `unsolved` is from `solve` with the same arguments. */
  advise(problem: Problem, unsolved: Solution, options?: SolveOptions<Advice>): Promise<Advice>;
  /** Finds the sequential plan with the least peak, ignoring the problem's budget and lanes. */
  minMemory(problem: Problem, options?: SolveOptions): Promise<Solution>;
  /** As `minMemory`, with the least peak of a plan that recomputes nothing beside it. */
  leastMemory(problem: Problem, options?: SolveOptions<LeastMemory>): Promise<LeastMemory>;
  /** Solves for many budgets. Points ascend by budget, and time never rises along them. */
  sweep(problem: Problem, options?: SweepOptions): Promise<SweepPoint[]>;
  /** Makes one such curve of points from any searches of one problem. */
  mergePoints(problem: Problem, points: readonly SweepPoint[], options?: CallOptions): Promise<SweepPoint[]>;
}

export function solveApi(engine: Engine): SolveApi {
  const search = <Result>(
    name: string,
    args: object,
    options?: SolveOptions<Result>,
    mark?: (result: Result) => Result,
  ) => {
    const { gap, start, skip } = options ?? {};
    return engine.search(name, { ...args, gap, start, skip }, options, mark);
  };
  const markBoth = ({ withoutRecompute, withRecompute }: LeastMemory) => ({
    withoutRecompute: markStopped(withoutRecompute),
    withRecompute: withRecompute && markStopped(withRecompute),
  });
  const markEach = (points: SweepPoint[]) =>
    points.map(({ budget, solution }) => ({ budget, solution: markStopped(solution) }));
  return {
    solve: (problem, options) => search("solve", problem, options),
    advise: (problem, solution, options) => search("advise", { ...problem, solution }, options),
    minMemory: (problem, options) => search("minMemory", problem, options),
    leastMemory: (problem, options) => search("leastMemory", problem, options, markBoth),
    sweep: (problem, options) =>
      search("sweep", { ...problem, budgets: options?.budgets }, options, markEach),
    mergePoints: ({ graph }, points, options) => engine.call("mergePoints", { graph, points }, options),
  };
}
