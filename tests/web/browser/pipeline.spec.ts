import { downloaded } from "../support/download";
import { expect, test } from "../support/fixtures";
import type { WorkbenchPage } from "../support/workbench-page";

/** Four operators of time 10 in a row, with a narrow middle. */
const CHAIN = `D 1000
0 A 0 0 8 10
1 B 1 0 0 2 10
2 C 1 1 0 8 10
3 D 1 2 0 8 10
`;

/** Too many orders to prove anything about, and nothing for the planner to do: the output is the first. */
function scattered(count: number): string {
  const line = (op: number) =>
    `${op} op${op} 2 ${op >> 1} ${((op * 7919) % 4999) % op} 0 ${op % 9} ${op % 97}`;
  return ["op0 1000000", "0 op0 0 0 1 1", ...Array.from({ length: count }, (_, i) => line(i + 1))].join("\n");
}

const field = (bench: WorkbenchPage, label: string) =>
  bench.view.locator(".pipeline-controls").getByLabel(label, { exact: true });

async function openPipeline(bench: WorkbenchPage, text: string) {
  await bench.openGraph(text);
  await bench.showView("Pipeline");
}

async function expectBottleneck(bench: WorkbenchPage, bottleneck: number) {
  const pipeline = bench.view.locator(".pipeline");
  await expect(pipeline).toHaveAttribute("data-bottleneck", String(bottleneck));
  await expect(pipeline).toHaveAttribute("aria-busy", "false");
}

test("the stages follow the settings, and the curve shows where devices stop helping", async ({
  bench,
  page,
}) => {
  await openPipeline(bench, CHAIN);
  await expectBottleneck(bench, 10);
  await field(bench, "Bandwidth").fill("0.5");
  await expectBottleneck(bench, 24);
  await expect(bench.view.locator(".figures")).toContainText(
    /proved optimal.*41\.67.*Latency48.*Stages used2of 4/,
  );
  await expect(bench.view.getByRole("row")).toHaveCount(3);
  expect(await bench.pictureLabels("Pipeline")).toEqual(
    expect.arrayContaining(["Bottleneck 24", "Little or no gain past 2 stages"]),
  );

  await page.mouse.click(...(await bench.chartPoint(0.2, 0.5, bench.view.getByRole("application").last())));
  await expect(field(bench, "Stages")).toHaveValue("1");
  await expectBottleneck(bench, 40);
});

test("the graph is labelled by stage, and the stages can be saved", async ({ bench, page }) => {
  await openPipeline(bench, CHAIN);
  await field(bench, "Stages").fill("2");
  await expectBottleneck(bench, 20);
  await bench.choose("Graph by stage");
  await expect(bench.chart).toHaveAccessibleName(/^Stages/);
  expect((await bench.pictureLabels("Stages")).join()).toBe(
    "A,stage 1,B,stage 1,C,stage 2,D,stage 2,Stage 1,Stage 2",
  );

  await bench.button("Save stages").click();
  const file = await downloaded(page, () => page.getByRole("menuitem", { name: "Stages as JSON" }).click());
  const saved = JSON.parse(file.text);
  expect(saved).toMatchObject({ bottleneck: 20, stages: [{ ops: [0, 1] }, { ops: [2, 3] }] });
});

test("memory per stage gives plans, and bad settings say what is wrong", async ({ bench }) => {
  await bench.open();
  await bench.showView("Pipeline");
  await field(bench, "Stages").fill("1");
  await field(bench, "Memory per stage").fill("350");
  await expectBottleneck(bench, 31);
  await bench.view.locator("summary").click();
  await expect(bench.view.getByRole("table", { name: "Stages" }).getByText("C′")).toBeVisible();

  await field(bench, "Memory per stage").fill("349");
  await expect(bench.view.getByText("No partition fits 349 in 1 stage")).toContainText("D alone needs more");
  await field(bench, "Memory per stage").fill("lots");
  await expect(bench.view.getByRole("alert")).toContainText("lots");
  await expect(field(bench, "Memory per stage")).toHaveAttribute("aria-invalid", "true");
  await field(bench, "Bandwidth").fill("0");
  await expect(bench.view.getByRole("alert")).toContainText("bandwidth '0' must be a number above 0");
});

test("Stop keeps the best stages so far", async ({ bench }) => {
  await openPipeline(bench, scattered(3000));
  await bench.setAdvanced("Effort", "thorough");
  await field(bench, "Bandwidth").fill("3");
  const pipeline = bench.view.locator(".pipeline");
  await expect(pipeline).toHaveAttribute("data-bottleneck");
  await bench.button("Stop cutting").click();
  await expect(pipeline).toHaveAttribute("aria-busy", "false");
  await expect(bench.view.getByRole("row")).toHaveCount(5);
  await expect(bench.button("Cut again")).toBeVisible();
});
