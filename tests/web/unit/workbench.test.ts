import { createRemat } from "remat";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { budgetText, formatMemory } from "../../../web/src/model/format";
import { Workbench } from "../../../web/src/state/workbench";
import { makeTradeoff } from "../../../web/src/views/tradeoff/tradeoff";
import { FORK, WORKED_1 } from "../support/graphs";

const remat = createRemat({ workers: 1 });
afterAll(() => remat.close());

const settled = (workbench: Workbench) => vi.waitUntil(() => !workbench.busy.value, { timeout: 30_000 });

function makeWorkbench(planner = remat) {
  const workbench = new Workbench(planner);
  onTestFinished(() => workbench.dispose());
  return workbench;
}

async function opened(content: string, settings = {}) {
  const workbench = makeWorkbench();
  workbench.inputs.open({ name: "test", content, origin: "example" }, settings);
  await settled(workbench);
  return workbench;
}

test("two workbenches share a planner and nothing else", async () => {
  const [first, second] = await Promise.all([
    opened(WORKED_1, { rule: "overlap" }),
    opened(FORK, { lanes: 2 }),
  ]);
  first.focus.selectRun(5);
  expect([first.model.value?.replay.time, second.model.value?.replay.time]).toEqual([31, 11]);
  expect(second.focus.selection.value).toEqual({ kind: "peak" });
});

test("a snapshot goes through JSON and shows the same state without searching", async () => {
  const original = await opened(FORK, { lanes: 2 });
  original.view.value = "order";
  original.viewSettings.value = { order: { query: "join" } };
  original.focus.selectRun(2);
  original.focus.zoom(2);
  const snapshot = await original.snapshot();
  expect(snapshot).toMatchObject({
    plan: { starts: [0, 0, 10] },
    selection: { run: 2 },
    range: { to: expect.any(Number) },
  });

  const solve = vi.fn(remat.solve);
  const copy = makeWorkbench({ ...remat, solve });
  copy.restore(JSON.parse(JSON.stringify(snapshot)));
  await settled(copy);
  expect(await copy.snapshot()).toEqual(snapshot);
  expect(solve).not.toHaveBeenCalled();

  copy.inputs.change({ lanes: 1 });
  await settled(copy);
  expect(copy.model.value?.replay.time).toBe(21);
});

test("a given plan is replayed rather than trusted", async () => {
  const workbench = await opened(WORKED_1, { rule: "overlap" });
  workbench.restore({ ...(await workbench.snapshot()), plan: { ops: [0, 1, 2, 3, 4, 5] } });
  await settled(workbench);
  expect(workbench.model.value?.replay).toMatchObject({ peak: 400, violation: { kind: "over-budget" } });
  workbench.searchAgain();
  await settled(workbench);
  expect(workbench.model.value?.replay).toMatchObject({ time: 31, peak: 350 });
});

test("of a budget in the text and one in the field, the later edit wins", async () => {
  const workbench = await opened(FORK, { budget: "3000" });
  const budgetAfter = async (edit: () => void) => {
    edit();
    await settled(workbench);
    return workbench.setup.value.value?.problem?.budget;
  };
  const { inputs } = workbench;
  expect(await budgetAfter(() => inputs.type(FORK.replace("Left", "West")))).toBe(3000);
  expect(await budgetAfter(() => inputs.type(FORK.replace("4096", "5000")))).toBe(5000);
  const both = () => {
    inputs.type(FORK);
    inputs.typeSettings({ budget: "2500" });
  };
  expect(await budgetAfter(both)).toBe(2500);
});

test("the trade-off fills in point by point, and starts afresh for another problem", async () => {
  const workbench = await opened(WORKED_1, { rule: "overlap" });
  const tradeoff = workbench.keep(makeTradeoff);
  const counts = new Set<number>();
  onTestFinished(tradeoff.points.subscribe(({ length }) => counts.add(length)));
  onTestFinished(tradeoff.follow());
  await vi.waitUntil(() => tradeoff.sweep.state.value === "done", { timeout: 30_000 });
  // The two ends come together.
  expect([...counts].slice(0, 3)).toEqual([0, 2, 3]);
  workbench.inputs.change({ rule: "additive" });
  expect(tradeoff.points.value).toEqual([]);
});

test("the text written for a budget reads back exactly", async () => {
  const workbench = await opened(FORK);
  for (const bytes of [0, 4096, 10_001, 42_467_328, 3 * 2 ** 30, 62_277_025_793, 2 ** 53 - 2]) {
    workbench.inputs.change({ budget: budgetText(bytes, workbench.graph.value) });
    await settled(workbench);
    expect(workbench.setup.value.value?.problem?.budget).toBe(bytes);
  }
});

test("the slider shows a known plan before any search, and the search starts from it", async () => {
  const solve = vi.fn(remat.solve);
  // The search for the least peak would offer its own plans, if one happened to come in time.
  const workbench = makeWorkbench({ ...remat, solve, leastMemory: () => new Promise(() => {}) });
  workbench.inputs.open({ name: "", content: WORKED_1, origin: "example" }, { rule: "overlap" });
  await settled(workbench);
  const known = workbench.model.value?.plan;
  solve.mockClear();
  const searchesBeforeEach: [number, number][] = [];
  onTestFinished(
    workbench.search.value.subscribe((answer) => {
      if (answer?.problem.budget === 420)
        searchesBeforeEach.push([answer.model?.replay.time ?? 0, solve.mock.calls.length]);
    }),
  );
  workbench.slideTo(420);
  await settled(workbench);
  expect([searchesBeforeEach[0], searchesBeforeEach.at(-1)]).toEqual([
    [31, 0],
    [26, 1],
  ]);
  expect(solve.mock.calls[0][1]?.start).toEqual(known);
});

test("a search that is stopped before its first plan is not advised upon", async () => {
  const memoryBound = { bytes: 0, held: Int32Array.of() };
  const stopped = { status: "unknown", stopped: true, time: 0, peak: 0, lowerBound: 0, memoryBound } as const;
  const workbench = makeWorkbench({ ...remat, solve: async () => stopped });
  workbench.inputs.open({ name: "", content: WORKED_1, origin: "example" });
  await settled(workbench);
  expect([workbench.search.value.value?.solution, workbench.limits.advice.state.value]).toEqual([
    stopped,
    "idle",
  ]);
});

test("a budget outlives a typo that the graph was opened with, and a slip in the text's own budget", async () => {
  const workbench = await opened(FORK.replace("1024", "1o24"), { budget: "3000" });
  const budgetAfter = async (text: string) => {
    workbench.inputs.type(text);
    await settled(workbench);
    return workbench.setup.value.value?.problem?.budget;
  };
  expect(await budgetAfter(FORK)).toBe(3000);
  expect(await budgetAfter(FORK.replace("4096", "40960"))).toBe(40960);
  expect(await budgetAfter(FORK)).toBe(3000);
});

test("a mark, its label when typed, and the budget that is offered give the plan behind them", async () => {
  // Like the real one on a large graph at its least budget, this search finds nothing by itself.
  const solve: typeof remat.solve = (problem, options) =>
    remat.solve(options?.start || problem.budget > 500_000 ? problem : { ...problem, budget: 0 }, options);
  const content = WORKED_1.replace(/\b(100|50)\b/g, (size) => `${Number(size) * 1001}`);
  const open = async (budget: string) => {
    const workbench = makeWorkbench({ ...remat, solve });
    workbench.inputs.open({ name: "", content, origin: "example" }, { rule: "overlap", budget });
    await vi.waitUntil(() => workbench.limits.least.state.value === "done", { timeout: 30_000 });
    return workbench;
  };
  const [marked, typed] = [await open("1 MiB"), await open("1 MiB")];
  const least = marked.limits.least.value.value?.withRecompute?.peak ?? 0;
  const label = formatMemory(least, marked.graph.value);
  marked.setBudget(least);
  typed.inputs.change({ budget: label });
  for (const workbench of [marked, typed]) {
    await settled(workbench);
    expect([workbench.inputs.settings.value.budget, workbench.model.value?.replay.time]).toEqual([label, 31]);
  }
  expect(label).toBe("342.14 KiB");
});

test("nothing of one graph is on show, or in a message, once another is open", async () => {
  const workbench = await opened(FORK, { budget: "3000" });
  workbench.complaint.value = "An old error";
  workbench.edit("not a graph", { isWhole: true });
  const { model, graph, setup, complaint } = workbench;
  expect([model.value, graph.value, setup.latest.value, complaint.value]).toEqual(Array(4).fill(undefined));
});

test.for([
  ["digraph { a [size=5, w=1]; b [w=2]; a -> b }", {}],
  ["digraph { a [size=5, time=1]; b [size=5]; a -> b [size=3] }", {}],
  ["digraph { a [size=5, w=1]; b [size=5, w=2]; a -> b [size=3] }", { "size-key": "none" }],
  ["digraph { a [size=5]; b; a -> b }", { "default-size": "much", "sizes-from": "edges" }],
  [FORK, { "size-key": "w", dims: "batch=1", training: true, "reverse-edges": true }],
  ["B 9\n0 A 0 0 1 1 once\n1 B 0 0 1 1\n", {}],
] as const)("no message about %s names a flag", async ([text, settings]) => {
  const { reading, setup } = await opened(text, settings);
  const messages = [reading, setup]
    .flatMap((task) => task.value.value?.diagnostics ?? [])
    .map(({ message }) => message);
  expect(messages).not.toEqual([]);
  expect(messages.join("\n")).not.toMatch(/--\w/);
});
