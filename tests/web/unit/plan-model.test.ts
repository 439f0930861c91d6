import { createRemat, type MemoryRule } from "remat";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { explainRecomputation, holdingsAt, runState } from "../../../web/src/model/liveness";
import { loadPlan } from "../../../web/src/model/load-plan";
import { axisOf } from "../../../web/src/model/plan-axis";
import type { PlanModel } from "../../../web/src/model/plan-model";
import { neighbourhoodDiagram, runNetwork, wholeDiagram } from "../../../web/src/views/graph/diagram";
import { liveLists } from "../../../web/src/views/order/live-lists";
import { stackMemory } from "../../../web/src/views/timeline/stack";

// What the page derives for drawing must agree with the core's replay, on plans of every kind.

const remat = createRemat({ workers: 1 });
afterAll(() => remat.close());

type Below = (limit: number) => number;

/** Zero times and sizes, and unread results; with `storage`, every field of graph JSON version 2 too. */
function randomGraph(below: Below, storage: boolean): string {
  const counts: number[] = [];
  const reference = (limit: number) => {
    const op = below(limit);
    return [op, below(counts[op])];
  };
  const operators = Array.from({ length: 25 }, (_, id) => {
    const inputs = Array.from({ length: id === 0 ? 0 : below(3) }, () => reference(id));
    const results = Array.from({ length: storage ? 1 + below(3) : 1 }, () => below(3) * 20);
    counts.push(results.length);
    const [input] = inputs;
    const marks = [
      { identity: input },
      { inplace: input },
      { inplace: input },
      { ignores: [input] },
      { external: true },
    ];
    const mark = storage && input && marks[below(8)];
    return { id, name: `op${id}`, inputs, results, run_mem: below(3) * 10, time_cost: below(4), ...mark };
  });
  const traits = storage && { resident: 35, outputs: [reference(25), reference(25), reference(10)] };
  return JSON.stringify({ version: 2, operators, ...traits });
}

/** A random valid plan with repeats and idle gaps. */
async function randomModel(seed: number, rule: MemoryRule, lanes: number): Promise<PlanModel> {
  let state = seed;
  const below: Below = (limit) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % limit;
  };
  const { file, diagnostics } = await remat.read(randomGraph(below, seed > 8));
  if (!file) throw new Error(diagnostics[0].message);
  const { graph } = file;
  const ops = [...graph.ids.keys()].flatMap((op) => (below(2) ? [op, below(op + 1)] : [op]));
  const laneFreeAt = new Array<number>(lanes).fill(0);
  const readyAt: number[] = [];
  let now = 0;
  const starts = ops.map((op) => {
    laneFreeAt.sort((a, b) => a - b);
    now =
      Math.max(now, laneFreeAt[0], ...Array.from(graph.inputs(op), (input) => readyAt[input])) +
      (below(6) ? 0 : 1);
    readyAt[op] = now + graph.timeCost[op];
    laneFreeAt[0] = readyAt[op];
    return now;
  });
  const problem = { graph, budget: 1_000_000, rule, lanes, recompute: true };
  return loadPlan(remat, problem, { ops: Int32Array.from(ops), starts: Float64Array.from(starts) });
}

describe.each([
  ["additive", 1],
  ["overlap", 1],
  ["additive", 3],
  ["overlap", 3],
] as const)("under the %s rule on %i lanes", (rule, lanes) => {
  const models: PlanModel[] = [];
  const runsOf = (model: PlanModel) => [...model.plan.ops.keys()];
  beforeAll(async () => {
    for (let seed = 1; seed <= 24; seed++) models.push(await randomModel(seed, rule, lanes));
    expect(models.map(({ replay }) => replay.violation)).toEqual(Array(24).fill(undefined));
    expect(new Set(models.flatMap(({ copies }) => [...copies.kind])).size).toBe(4);
  });

  test("what is listed as live adds up to the replay's memory", () => {
    for (const model of models) {
      const total = (event: number) => holdingsAt(model, event, 3).bytes;
      expect(Array.from(model.startEvent, total)).toEqual([...model.replay.memoryDuring]);
      expect(Array.from(model.finishEvent, total)).toEqual([...model.replay.memoryAfter]);
      const sizes = (limit: number) =>
        holdingsAt(model, model.peakEvent, limit).largest.map(({ bytes }) => bytes);
      expect(sizes(3)).toEqual(
        sizes(1000)
          .sort((a, b) => b - a)
          .slice(0, 3),
      );
      expect(total(model.peakEvent)).toBe(model.replay.peak);
    }
  });

  test("the stack reaches the outline, and no zoom level hides the peak", () => {
    for (const model of models) {
      for (const axis of [axisOf(model, "time"), axisOf(model, "steps")]) {
        for (const unseen of [
          { thinnerThan: 0, below: 0 },
          { thinnerThan: 25, below: 60 },
        ]) {
          const bands = stackMemory(axis, { from: 2.5, to: axis.extent - 1 }, unseen) ?? [];
          for (let at = 2.75; at < axis.extent - 1; at++) {
            const tops = bands.flatMap(({ pieces, bytes }) =>
              pieces.filter(({ from, to }) => from <= at && at < to).map(({ floor }) => floor + bytes),
            );
            expect(Math.max(0, ...tops)).toBe(axis.highestMemory(at, at + 0.1));
          }
        }
        for (const pixels of [1, 4, 64]) {
          const width = axis.extent / pixels;
          const heights = Array.from({ length: pixels }, (_, i) =>
            axis.highestMemory(i * width, (i + 1) * width),
          );
          expect(Math.max(...heights)).toBe(model.replay.peak);
        }
      }
    }
  });

  test("the table's live lists and frees add up to the replay's memory", () => {
    for (const model of models) {
      const { copies, replay, graph } = model;
      const total = (some: number[]) => some.reduce((sum, copy) => sum + copies.bytes[copy], 0);
      const steps = runsOf(model).filter((step) => step % 5 !== 1);
      const whole = liveLists(model, steps, 1000);
      for (const [row, { copies: named, count }] of liveLists(model, steps, 3).entries()) {
        const live = whole[row].copies;
        expect([count, named]).toEqual([live.length, live.slice(-3)]);
        for (const copy of live) expect(runState(model, copies.run[copy], steps[row])).toBe("live");
        if (lanes === 1) expect(total(live) + graph.resident).toBe(replay.memoryBefore[steps[row]]);
      }
      const freed = runsOf(model).flatMap((run) => copies.freedAfter(run));
      const stored = [...copies.run.keys()].filter(
        (copy) => copies.hasStorage(copy) && copies.freedBy[copy] >= 0,
      );
      expect(freed.sort((a, b) => a - b)).toEqual(stored);
    }
  });

  test("a recomputation's gap and reader are those of the plan's edges", () => {
    for (const model of models) {
      const network = runNetwork(model);
      const { edges } = wholeDiagram(network);
      for (const run of model.recomputations) {
        const readers = edges.filter(([from]) => from === run).map(([, to]) => to);
        const why = explainRecomputation(model, run);
        expect([...network.readers(run)].sort((a, b) => a - b)).toEqual(readers);
        expect(why?.reader).toBe(readers[0]);
        const shift = model.copies.firstOf(why?.earlier ?? 0) - model.copies.firstOf(run);
        const gap = runsOf(model).filter(
          (step) => step < run && why?.wanted.every((copy) => model.copies.endStep(copy + shift) <= step),
        );
        expect([why?.gap?.firstStep, why?.gap?.lastStep]).toEqual([gap[0], gap.at(-1)]);
        expect(neighbourhoodDiagram(network, run).nodes.find((node) => node.run === run)?.hasMore).toBe(
          false,
        );
      }
    }
  });
});
