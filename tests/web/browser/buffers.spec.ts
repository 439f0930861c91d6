import { downloaded } from "../support/download";
import { expect, test } from "../support/fixtures";
import { line } from "../support/graphs";
import type { WorkbenchPage } from "../support/workbench-page";

/** Keeping A for E takes 300 bytes, and making it again 200. */
const SKIP = "E 300\n0 A 0 0 100 1\n1 B 1 0 0 100 1\n2 C 1 1 0 100 1\n3 D 1 2 0 1 1\n4 E 2 0 3 0 1 1\n";
const CHAIN = "C 900\n0 A 0 0 100 1\n1 B 1 0 0 100 1 inplace=0\n2 C 1 1 0 100 1 inplace=1\n";

const row = ({ view }: WorkbenchPage, strategy: string) =>
  view.getByRole("row", { name: new RegExp(`^${strategy}`) });
const packed = ({ view }: WorkbenchPage) =>
  expect(view.locator(".buffers")).toHaveAttribute("aria-busy", "false");

async function showBuffers(bench: WorkbenchPage, graph: string) {
  await bench.openGraph(graph);
  await bench.showView("Buffers");
  await packed(bench);
}

const openTable = ({ view }: WorkbenchPage, text: string) =>
  view
    .locator("input[type=file]")
    .setInputFiles({ name: "mine.csv", mimeType: "text/csv", buffer: Buffer.from(text) });

test("each strategy shows its arena, bound and waste, and slots are told step by step", async ({
  bench,
  page,
}) => {
  await showBuffers(bench, SKIP);
  await expect(row(bench, "Offsets").getByRole("cell")).toHaveText(["300", "300", "None"]);
  await page.getByLabel("Pool range").selectOption("No reuse");
  await expect(row(bench, "Pool").getByRole("cell")).toHaveText([/^302/, "300", "2 (0.67%)"]);

  await bench.choose("Slots");
  await expect(page.getByRole("radio", { name: "Steps" })).toBeChecked();
  await expect(bench.view).toContainText(
    "Before step 3: allocate C in slot 2. After it: delete B in slot 1.",
  );
  expect(await bench.pictureLabels("Slots")).toEqual(expect.arrayContaining(["Slot 0", "Slot 2", "A", "E"]));
});

test("a chain in place is one buffer, whose parts select their steps on the shared axis", async ({
  bench,
  page,
}) => {
  await showBuffers(bench, CHAIN);
  await expect(row(bench, "Offsets")).toHaveAttribute("data-arena", "100");
  await page.mouse.click(...(await bench.chartPoint(0.9, 0.5)));
  await bench.expectStep("Step 3: C");
  await expect(page.getByRole("tooltip")).toContainText("A → B → C");

  await bench.button("Zoom in (W)").click();
  const zoomed = await bench.range();
  expect(zoomed[0]).toBeGreaterThan(0);
  await bench.showView("Timeline");
  await expect(bench.chart).toHaveAccessibleName(/^Timeline/);
  expect(await bench.range()).toEqual(zoomed);
});

test("an arena over the budget is said so, and a re-plan can be undone whether or not it helps", async ({
  bench,
  page,
}) => {
  await showBuffers(bench, SKIP);
  await page.getByLabel("Alignment").fill("128");
  await expect(bench.view).toContainText(
    "The plan fits the budget of 300, but fragmentation puts the arena 56 over it.",
  );
  await bench.button("Re-plan for 252").click();
  await bench.expectFigures(6, 200);
  await expect(bench.view).toContainText("Planned for 252, the arena fits the budget of 300.");
  await bench.button("Go back to 300").click();
  await bench.expectFigures(5, 300);

  // No budget under 200 can work, so none is offered.
  await page.getByLabel("Alignment").fill("4096");
  await bench.button("Re-plan for 200").click();
  await bench.expectFigures(6, 200);
  await expect(bench.view).toContainText("No plan needs less memory than this one.");
  await expect(bench.button(/^Re-plan/)).toHaveCount(0);
  await bench.button("Go back to 300").click();
  await bench.expectFigures(5, 300);
});

test("a table is checked, drawn and saved with its offsets", async ({ bench, page }) => {
  await bench.open();
  await bench.showView("Buffers");
  await openTable(bench, "id,lower,upper,size,notes\nx,0,2,5,first\n");
  await expect(bench.view).toContainText("Line 1:21 the column 'notes' was ignored");
  await expect(row(bench, "Offsets")).toHaveAttribute("data-arena", "5");
  await openTable(bench, "id,lower,upper,size\nx,0,2,five\n");
  await expect(bench.view).toContainText(/Line 2:7 .*'five'/);
  await openTable(bench, "id,lower,upper,size\n<b>x</b>,-4,2,5\ny,1,3,3\n");
  await page.getByLabel("Alignment").fill("4");
  await expect(row(bench, "Offsets")).toHaveAttribute("data-arena", "9");
  expect(await bench.pictureLabels("Buffers")).toContain("<b>x</b>");

  const saved = await downloaded(page, () => bench.button("Save offsets").click());
  expect(saved.name).toBe("mine-offsets.csv");
  expect(saved.text).toContain("y,1,3,3,0\n");

  await bench.button("Back to the plan").click();
  await expect(bench.chart).toHaveAccessibleName(/lower bound 350/);
});

test("packing can be stopped, and keeps its layout", async ({ bench }) => {
  await showBuffers(bench, SKIP);
  await bench.setAdvanced("Effort", "thorough");
  const rows = Array.from(
    { length: 900 },
    (_, i) => `${i},${i},${i + 1 + ((i * i * 31) % 397)},${1 + ((i * i * 17) % 1009)}`,
  );
  await openTable(bench, ["id,lower,upper,size", ...rows].join("\n"));
  await expect(row(bench, "Offsets")).toContainText("best found");
  await bench.button("Stop packing").click();
  await expect(bench.button("Pack again")).toBeVisible();
  await expect(bench.chart).toHaveAccessibleName(/^Addresses of 900 buffers/);
});

test("the picture of a long plan has no shape for each buffer", async ({ bench }) => {
  await showBuffers(bench, line(8000));
  await expect(bench.chart).toHaveAccessibleName(/^Addresses of 8,000 buffers/);
  const shapes = (await bench.export("Buffers as SVG")).text.split("<rect").length;
  expect(shapes).toBeGreaterThan(100);
  expect(shapes).toBeLessThan(3000);
});
