import { expect, test } from "vitest";
import { riggedPlanner } from "./rig.js";
import { generated, native, planner, problemOf, SMALL_GRAPH, SMALL_GRAPH_TIME } from "./support.js";

test("a partition has its stages' costs, its bound and its curve", async () => {
  const remat = planner();
  const { graph } = await problemOf(remat, SMALL_GRAPH);
  const partition = await remat.partition({ graph, stages: 2, bandwidth: 40 });
  expect(partition).toMatchObject({ status: "optimal", bottleneck: 13.5, lowerBound: 13.5, latency: 25 });
  expect(partition.stages).toEqual([
    { ops: Int32Array.of(0, 1), compute: 11, recompute: 0, received: 0, sent: 100, cost: 13.5 },
    { ops: Int32Array.of(2, 3, 4), compute: 9, recompute: 0, received: 100, sent: 0, cost: 11.5 },
  ]);
  expect(partition.curve.slice(0, 2).map(({ bottleneck }) => bottleneck)).toEqual([20, 13.5]);
});

test("a bandwidth may be a rate, if the graph has a time unit", async () => {
  const remat = planner();
  const operators = [
    { name: "a", output_mem: 50, time_cost: 9 },
    { name: "b", inputs: [0], output_mem: 1, time_cost: 9 },
  ];
  const { graph } = await problemOf(remat, JSON.stringify({ time_unit: "ns", operators }));
  expect(await remat.partition({ graph, stages: 2, bandwidth: "25 GB/s" })).toMatchObject({ bottleneck: 11 });
  expect(await remat.readBandwidth(graph, "1,000")).toEqual({
    bandwidth: 1000,
    meaning: "1 TB/s (1,000 B per ns)",
    diagnostics: [],
  });
  await expect(remat.partition({ graph, stages: 2, bandwidth: "fast" })).rejects.toThrow("as in 25 GB/s");
});

test("a stage budget gives each stage a plan, or says why there is none", async () => {
  const remat = planner();
  const { graph } = await problemOf(remat, SMALL_GRAPH);
  const { stages } = await remat.partition({ graph, stages: 1, stageBudget: 200 });
  expect(stages[0]).toMatchObject({ recompute: 11, peak: 200, cost: SMALL_GRAPH_TIME + 1 });
  expect(stages[0].plan).toHaveLength(7);
  const none = await remat.partition({ graph, stages: 3, stageBudget: 150 });
  expect(none).toMatchObject({ status: "infeasible", stages: [], tooLarge: 2 });
});

test("given stages are costed, or refused with the rule that they break", async () => {
  const remat = planner();
  const problem = { graph: (await problemOf(remat, SMALL_GRAPH)).graph, stages: 2 };
  const check = (...stages: number[][]) =>
    remat.checkPartition(problem, { stages: stages.map((ops) => ({ ops })) });
  expect(await check([0, 1, 2], [3, 4])).toMatchObject({ status: "feasible", bottleneck: 13 });
  await expect(check([0, 2], [1, 3, 4])).rejects.toThrow("an edge goes to an earlier stage");
  await expect(check([0, 1, 2], [3, 4, 5])).rejects.toThrow("an operator that the graph does not");
});

test("bad settings are refused by name", async () => {
  const remat = planner();
  const { graph } = await problemOf(remat, SMALL_GRAPH);
  await expect(remat.partition({ graph, stages: 0 })).rejects.toThrow("stages must be");
  await expect(remat.partition({ graph, stages: 2, bandwidth: Number.NaN })).rejects.toThrow(
    "bandwidth must be",
  );
});

test.for([
  { size: 6, extra: [] },
  { size: 2, extra: ["--stage-budget", "75%"] },
])("a graph has one partition, wherever it runs $extra", async ({ size, extra }) => {
  const alone = planner({ workers: 1 });
  const text = await generated(alone, "lstm", size);
  const flags = "partition - --json --effort quick --seed 7 --stages 3 --bandwidth 73000.5".split(" ");
  const expected = native([...flags, ...extra], text);
  expect(JSON.parse(expected).stages.length).toBeGreaterThan(1);

  const pair = riggedPlanner(2);
  pair.setFault("slow-leader");
  for (const remat of [alone, pair.remat]) {
    const { graph, budget } = await problemOf(remat, text, { budget: extra[1] });
    const problem = { graph, stages: 3, bandwidth: 73000.5, stageBudget: extra[1] ? budget : undefined };
    const partition = await remat.partition(problem, { effort: "quick", seed: 7 });
    expect(await remat.reportPartition(problem, partition, "json")).toBe(expected);
  }
  expect(pair.twinTasks()).toBeGreaterThan(0);
});
