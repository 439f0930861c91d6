import { createRemat, type Remat, type Solution } from "remat";

/**
 * A planner whose search, unless it is given a plan, runs the first operator twice. A plan in hand is thus better
 * than any that searching again can find, as it may be on a real model.
 */
export function poorPlanner() {
  const real = createRemat({ workers: 1 });
  let onStall: (() => void) | undefined;
  const never = () => new Promise<never>(() => {});
  const solve: Remat["solve"] = async (problem, { start, signal } = {}) => {
    if (onStall) {
      const stopped = new Promise((resolve) => signal?.addEventListener("abort", resolve));
      onStall();
      await stopped;
      signal?.throwIfAborted();
    }
    const { ops } = (await real.baseline(problem)).plan;
    const plan = start ?? { ops: Int32Array.of(ops[0], ...ops) };
    const { time, peak, violation } = await real.replay(problem, plan);
    const memoryBound = { bytes: 0, held: Int32Array.of() };
    const nothing: Solution = { status: "unknown", time: 0, peak: 0, lowerBound: 0, memoryBound };
    return violation ? nothing : { ...nothing, status: "feasible", plan, time, peak, phase: "order" };
  };
  return {
    remat: { ...real, solve, leastMemory: never, advise: never },
    /** Calls `then` once the search that `begin` starts is under way, and has found nothing yet. */
    async whileStalled(begin: () => void, then: () => void) {
      await new Promise<void>((resolve) => {
        onStall = resolve;
        begin();
      });
      onStall = undefined;
      then();
    },
  };
}
