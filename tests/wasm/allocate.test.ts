import type { Buffers, Layout } from "remat";
import { expect, test } from "vitest";
import { riggedPlanner } from "./rig.js";
import { generated, native, planner, problemOf } from "./support.js";

/** One buffer begins at each moment. Greedy methods leave a few percent of waste. */
function trace(count: number, longest: number): Buffers {
  const moments = Array.from({ length: count }, (_, moment) => moment);
  const scattered = (moment: number, salt: number) =>
    (Math.imul(moment * moment + salt, 2654435761) >>> 8) % 1009;
  return {
    ids: moments.map((moment) => `b${moment}`),
    lower: moments,
    upper: moments.map((moment) => moment + 1 + (scattered(moment, 1) % longest)),
    size: moments.map((moment) => 1 + scattered(moment * 7, 2)),
  };
}

const offsetsOf = (json: string) => JSON.parse(json).buffers.map(({ offset }: { offset: number }) => offset);

test("a table is read, laid out and written with its offsets", async () => {
  const remat = planner();
  const { buffers } = await remat.readBuffers("id,lower,end,size\né,0,1,5\nb,1,2,5000000000\n");
  if (!buffers) throw new Error("The table was refused.");
  const layout = await remat.allocate(buffers, { alignment: 8 });
  expect(layout.arenas).toEqual([
    { device: 0, size: 5000000005, lowerBound: 5000000005, provedBound: 5000000005, blocks: 0 },
  ]);
  expect(await remat.writeBuffers(buffers, layout.offsets)).toBe(
    'id,lower,upper,size,offset\n"é",0,2,5,5000000000\nb,1,3,5000000000,0\n',
  );
  expect(await remat.readBuffers("id,lower,upper,size\na,2,1,1")).toEqual({
    diagnostics: [expect.objectContaining({ severity: "error", line: 2, column: 5 })],
  });
});

test("the search gives the native layout on any number of workers", async () => {
  const [alone, pair] = [planner({ workers: 1 }), riggedPlanner(2)];
  const buffers = trace(150, 40);
  const flags = "allocate - --json --effort quick --seed 7 --threads 2".split(" ");
  const expected = offsetsOf(native(flags, await alone.writeBuffers(buffers)));
  pair.setFault("slow-leader");
  for (const remat of [alone, pair.remat]) {
    const arenas: number[] = [];
    const onResult = ({ arena }: Layout) => arenas.push(arena);
    const layout = await remat.allocate(buffers, { effort: "quick", seed: 7, onResult });
    expect([...layout.offsets]).toEqual(expected);
    expect(layout.arena, "the search improves on the first round").toBeLessThan(arenas[0]);
  }
  expect(pair.twinTasks()).toBeGreaterThan(0);
});

test.for(["pool", "slots"] as const)("%s lays out a parallel plan as the command does", async (strategy) => {
  const remat = planner();
  const text = await generated(remat, "lstm", 4);
  const problem = await problemOf(remat, text, { lanes: 2, budget: "unlimited" });
  const { plan } = await remat.solve(problem, { effort: "quick" });
  if (!plan) throw new Error("There is no plan.");
  const { buffers } = await remat.planBuffers(problem, plan, { strategy });
  const layout = await remat.allocate(buffers, { strategy, range: "auto" });
  const flags = `allocate - --json --effort quick --lanes 2 --budget unlimited --strategy ${strategy}`;
  const expected = native([...flags.split(" "), ...(strategy === "pool" ? ["--range", "auto"] : [])], text);
  expect([...layout.offsets]).toEqual(offsetsOf(expected));
  expect(layout.range).toBe(JSON.parse(expected).range);
});

test("marks reach the plan's buffers", async () => {
  const remat = planner();
  const text =
    "D 99\n0 A 0 3 8 1\n1 B 1 0 0 8 1 inplace=0\n2 C 1 1 0 8 1 identity=1\n3 D 1 2 0 8 1 external\n";
  const found = await remat.planBuffers(await problemOf(remat, text), { ops: Int32Array.of(0, 1, 2, 3) });
  expect(found.buffers.ids).toEqual(["0", "0.scratch"]);
  expect([...found.copyKind]).toEqual([0, 1, 2, 3]);
  expect([...found.copyBuffer]).toEqual([0, 0, 0, -1]);
  expect([...found.lastRun]).toEqual([3, 0]);
  expect(found.actions).toEqual({
    begin: Int32Array.of(0, 2, 3, 4, 6),
    verb: Int32Array.of(0, 1, 0, 0, 0, 2),
    after: Int32Array.of(0, 0, 0, 0, 0, 1),
    subject: Int32Array.of(0, 1, 1, 2, 3, 0),
  });
});

test("a stopped search resolves with its best layout", async () => {
  const controller = new AbortController();
  const options = {
    effort: "thorough",
    signal: controller.signal,
    onResult: () => controller.abort(),
  } as const;
  const layout = await planner().allocate(trace(600, 200), options);
  expect(layout.offsets).toHaveLength(600);
  expect(layout.arena).toBeGreaterThan(layout.arenas[0].provedBound);
});

test("bad arguments are refused by name", async () => {
  const remat = planner();
  const buffers = { ids: ["a"], lower: [0], upper: [1], size: [1] };
  await expect(remat.allocate({ ...buffers, size: [] })).rejects.toThrow(
    "buffers.size must be as long as ids",
  );
  await expect(remat.allocate({ ...buffers, lower: [2] })).rejects.toThrow("buffer a ends before it begins");
  await expect(remat.allocate({ ...buffers, ids: ["\0"] })).rejects.toThrow("buffers.ids");
  await expect(remat.allocate(buffers, { alignment: 0 })).rejects.toMatchObject({ kind: "invalid-argument" });
  await expect(remat.writeBuffers(buffers, [1, 2])).rejects.toThrow("one offset for each buffer");
});
