import { createRemat } from "remat";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import type { Snapshot } from "../../../web/src/state/snapshot";
import { Workbench } from "../../../web/src/state/workbench";
import { load } from "../../../web/src/views/pipeline/saved";
import { pipelineTask } from "../../../web/src/views/pipeline/task";
import { FORK, WORKED_1 } from "../support/graphs";

const remat = createRemat({ workers: 1 });
afterAll(() => remat.close());

/** Shows the view on a new workbench, and waits for its answer. */
async function cut(prepare: (workbench: Workbench) => void) {
  const workbench = new Workbench(remat);
  prepare(workbench);
  const task = workbench.keep(pipelineTask);
  const stop = task.follow();
  onTestFinished(() => {
    stop();
    workbench.dispose();
  });
  await vi.waitUntil(() => task.state.value === "done", { timeout: 30_000 });
  const snapshot: Snapshot = JSON.parse(JSON.stringify(await workbench.snapshot()));
  return { pipeline: task.value.value, snapshot };
}

const cutWorkedExample = () =>
  cut((workbench) => {
    workbench.inputs.open({ name: "test", content: WORKED_1, origin: "example" }, { rule: "overlap" });
    workbench.viewSettings.value = { pipeline: { stages: 1, bandwidth: "50", stageBudget: "350" } };
  });

test("a snapshot shows the same stages, plans and curve without a search", async () => {
  const original = await cutWorkedExample();
  expect(original.pipeline?.partition.stages[0].recompute).toBe(5);
  const search = vi.spyOn(remat, "partition");
  onTestFinished(() => search.mockRestore());
  const { pipeline } = await cut((workbench) => workbench.restore(original.snapshot));
  const unproved = { status: "feasible", lowerBound: 0, gap: 1 };
  expect(pipeline?.partition).toEqual({ ...original.pipeline?.partition, ...unproved });
  expect(search).not.toHaveBeenCalled();
});

test("saved stages that are damaged, or are another graph's, give way to a search", async () => {
  const { snapshot } = await cutWorkedExample();
  const settings = snapshot.viewSettings.pipeline;
  const result = JSON.stringify({ ...JSON.parse(String(settings.result)), stages: [[0, 2]] });
  const damaged = { ...snapshot, viewSettings: { pipeline: { ...settings, result } } };
  const again = await cut((workbench) => workbench.restore(damaged));
  expect(again.pipeline?.partition).toMatchObject({ status: "optimal", bottleneck: 31 });

  const other = await cut((workbench) => workbench.restore({ ...snapshot, text: FORK }));
  expect(other.pipeline?.partition.status).toBe("infeasible");
  expect(other.snapshot.viewSettings.pipeline.result).toBe("");
});

test("version 1 of saved stages keeps its meaning", () => {
  const text = '{"version":1,"question":"q","stages":[[0,2],[2,2,-2,1,1,1]],"curve":[[1,9],[2,5.5]]}';
  expect(load(text, 5)).toEqual({
    question: "q",
    stages: [{ ops: [0, 1] }, { ops: [2, 3, 2, 4] }],
    curve: [
      { stages: 1, bottleneck: 9 },
      { stages: 2, bottleneck: 5.5 },
    ],
  });
  expect(load(text.replace("[0,2]", "[0,1e15]"), 5)?.stages[0].ops.length).toBeLessThan(20_000);
  expect(load(text.slice(1), 5)).toBeUndefined();
});
