import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { inProject, native, planner, SMALL_GRAPH } from "./support.js";

/** A convolution and a few layers after it, with the free dimension `batch`. */
const MODEL = readFileSync(inProject("tests/fuzz/seeds/onnx/layers"));

test("a model gives the command's graph, however it is handed over", async () => {
  const remat = planner();
  for (const training of [false, true]) {
    const flags = ["--dim", "batch=5", "--format", "json", ...(training ? ["--training"] : [])];
    const expected = native(["convert", "-", ...flags], MODEL);
    const { bytes } = await remat.load(new Blob([MODEL]));
    for (const input of [MODEL, new Blob([MODEL]), gzipSync(MODEL), bytes ?? ""]) {
      const { file } = await remat.read(input, { dims: { batch: 5 }, training });
      expect(file && (await remat.convert(file, "json"))).toBe(expected);
    }
  }
});

test("free dimensions are asked for, and damage is a diagnostic", async () => {
  const remat = planner();
  const { file, origin, diagnostics } = await remat.read(MODEL);
  expect(file).toBeUndefined();
  expect(origin).toEqual({ format: "ONNX", numericKeys: [], freeDims: ["batch"], missingDims: ["batch"] });
  expect(diagnostics[0].message).toContain("batch=N");
  expect((await remat.read(MODEL.subarray(0, 100))).diagnostics[0].message).toContain("cut short");
  await expect(remat.read(MODEL, { dims: { batch: 1.5 } })).rejects.toThrow("dims.batch");
});

test("the ONNX reader is loaded by the first model, and by nothing else", async () => {
  let loads = 0;
  const onnxWasm = async () => {
    loads++;
    return readFileSync(inProject("build/package/remat-onnx.wasm"));
  };
  const remat = planner({ onnxWasm });
  await remat.read(Buffer.from(SMALL_GRAPH));
  expect(loads).toBe(0);
  await remat.read(MODEL);
  await remat.read(MODEL);
  expect(loads).toBe(1);
  expect(readFileSync(inProject("build/package/remat.wasm")).includes("BatchNormalization")).toBe(false);
});

test("another tool's attributes are offered, and used when named", async () => {
  const remat = planner();
  const text = "digraph { a [label=load, size=100, ms=0.25]; b [label=use, size=7, ms=1]; a -> b }";
  expect((await remat.read(text)).origin?.numericKeys).toEqual(["size", "ms"]);
  const { file, diagnostics } = await remat.read(text, { sizeKey: "size", timeKey: "ms" });
  expect(diagnostics).toEqual([]);
  expect(Array.from(file?.graph.outputMem ?? [])).toEqual([100, 7]);
  // A new planner's workers get the graph from its columns, which must hold the identifiers too.
  const other = planner();
  const problem = file && (await other.makeProblem(file)).problem;
  const plan = problem && (await other.readPlan(problem, "1. a\n2. use")).plan;
  expect(Array.from(plan?.ops ?? [])).toEqual([0, 1]);
});

test("what a file leaves open is said, and can be settled", async () => {
  const remat = planner();
  const sizes = async (text: string, options = {}) =>
    Array.from((await remat.read(text, options)).file?.graph.outputMem ?? []);
  const partial = "digraph { a [output_mem=100]; a -> b }";
  expect(await remat.read(partial)).toMatchObject({ inputFormat: "dot", origin: { lacksSizes: true } });
  expect(await sizes(partial)).toEqual([]);
  expect(await sizes(partial, { defaultSize: "1KiB" })).toEqual([100, 1024]);
  expect(await sizes(partial, { unitSizes: true })).toEqual([1, 1]);
  const both = "digraph { node [output_mem=5]; a -> b [output_mem=70] }";
  expect(await sizes(both, { sizesFrom: "edges" })).toEqual([70, 0]);
  expect((await remat.read(both, { reverseEdges: true })).file?.graph.name(0)).toBe("b");
  expect((await remat.read(MODEL, { inputFormat: "dot" })).file).toBeUndefined();
  expect((await remat.read("graph TD\nTD x", { inputFormat: "edge-list" })).file?.graph.size).toBe(3);
  await expect(remat.read(both, { inputFormat: "gml" as never })).rejects.toThrow("inputFormat");
});

test("slots, upper bounds and weights reach a worker that never saw the text", async () => {
  const operators = [0, 1].map((id) => ({
    id,
    inputs: id ? [0] : [],
    output_mem: 10,
    time_cost: 1.5,
    weights: [id],
  }));
  const text = JSON.stringify({
    version: 2,
    resident: 700,
    weights: [300, 400],
    upper_bound: true,
    operators,
  });
  const [model, bare] = await Promise.all(
    [text, "a b"].map(async (each) => (await planner().read(each)).file),
  );
  if (!model || !bare) throw new Error("The graphs were not read");
  const other = planner();
  const { stages } = await other.partition({ graph: model.graph, stages: 2, stageBudget: 420 });
  expect(stages.map(({ peak }) => peak)).toEqual([310, 420]);
  expect(await other.convert(model, "json")).toContain('"upper_bound": true');
  expect(bare.graph.memoryUnit).toBe("slots");
  expect(await other.convert(bare, "named")).toContain("slots");
});

test("gzip may be followed by a line end", async () => {
  const packed = Buffer.concat([gzipSync(SMALL_GRAPH), Buffer.from("\r\n")]);
  expect((await planner().read(packed)).file?.graph.size).toBe(5);
});
