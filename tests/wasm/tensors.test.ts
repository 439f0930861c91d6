import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { NETWORK } from "../web/support/graphs.js";
import { native, planner, problemOf } from "./support.js";

test("a version 2 graph reaches a worker that never saw its text", async () => {
  const { file } = await planner().read(NETWORK);
  if (!file) throw new Error("unreadable");
  const { graph } = file;
  expect(graph).toMatchObject({ size: 7, resident: 400, timeUnit: "ns", outputs: Int32Array.of(2, 7) });
  expect(graph.resultBytes).toEqual(Float64Array.of(20, 200, 4, 0, 100, 100, 10, 30));
  expect([graph.scope(3), graph.kind(3), graph.shape(2)]).toEqual(["net.layers.0.mlp", "addmm", "bf16[2]"]);
  expect(await planner().convert(file, "json")).toBe(native(["convert", "-", "--format", "json"], NETWORK));
  await expect(planner().convert(file, "challenge")).rejects.toMatchObject({ kind: "invalid-argument" });
});

test("its plan is the command's, with lifetimes and a breakdown", async () => {
  const remat = planner();
  const problem = await problemOf(remat, NETWORK);
  const solution = await remat.solve(problem);
  expect(await remat.report(problem, solution, "json")).toBe(native(["solve", "-", "--json"], NETWORK));
  if (!solution.plan) throw new Error("no plan");
  const { copies } = await remat.lifetimes(problem, solution.plan);
  expect(copies.freedBy.filter((run) => run < 0)).toHaveLength(2);
  const { kinds } = await remat.breakdown(problem, solution.plan);
  expect(kinds[0]).toMatchObject({ name: "norm", recomputations: 1, paidTime: 2_000_000 });
});

test("a view takes no memory, and a kept output stays", async () => {
  const text =
    "out 150\n0 big 0 0 100 5\n1 reshape 1 0 0 100 0 identity=0\n2 out 1 1 0 10 1\n3 last 1 2 0 20 1\n";
  const remat = planner();
  const peakWith = async (overrides = {}) =>
    (await remat.baseline(await problemOf(remat, text, overrides))).peak;
  expect(await peakWith()).toBe(110);
  expect(await peakWith({ output: "last", keep: ["big"] })).toBe(130);
});

test("a version 1 plan or link comes with a converted graph, on which it shows its old figures", async () => {
  const remat = planner();
  const sample = (name: string) => readFile(new URL(`../fixtures/plans/${name}`, import.meta.url), "utf8");
  const problem = await problemOf(remat, await sample("marks.txt"));
  const { plan, graph } = await remat.readPlan(problem, await sample("v1-marks.json"));
  if (!plan || !graph) throw new Error("not converted");
  expect((await remat.replay({ ...problem, graph }, plan)).peak).toBe(270);
  expect((await remat.readPlan(problem, "0 1 2 3 4 5")).graph).toBeUndefined();

  const { state } = await remat.readState(await sample("v1-marks.link"));
  expect(state?.fields.marks).toBe("allocation");
  const { file } = await remat.read(state?.text ?? "", { version1: "plans" });
  expect(file).toMatchObject({ budget: 333, graph: { resultBytes: graph.resultBytes } });
});

test("checkpointing every block trades time for memory, and needs blocks", async () => {
  const remat = planner();
  const network = await remat.convert(await remat.generate("attention", { size: 4 }), "json");
  const problem = await problemOf(remat, network, { budget: Infinity });
  const [plain, found] = await Promise.all([remat.baseline(problem), remat.checkpointBlocks(problem)]);
  if (!found) throw new Error("no blocks");
  expect(found.blocks).toBe(4);
  expect(found.peak).toBeLessThan(plain.peak);
  expect(found.time).toBeGreaterThan(plain.time);
  expect((await remat.replay(problem, found.plan)).violation).toBeUndefined();
  expect(await remat.checkpointBlocks(await problemOf(remat, "A 1\n0 A 0 0 1 1"))).toBeUndefined();
});
