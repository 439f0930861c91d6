import { downloaded } from "../support/download";
import { expect, test } from "../support/fixtures";
import { NETWORK } from "../support/graphs";

test.beforeEach(async ({ bench }) => {
  await bench.openGraph(NETWORK);
  await bench.expectFigures(95_668_488, 930);
});

test("times have units, and the timeline has modules and a resident band", async ({ bench, page }) => {
  await expect(bench.summary).toContainText(/Time95\.7 ms.*\+2 ms 2\.14%.*400 resident/);
  expect(await bench.pictureLabels("Timeline")).toEqual(
    expect.arrayContaining(["Module", "net.embed", "net.layers.0.mlp", "Resident 400", "Resident", "50 ms"]),
  );
  await page.mouse.move(...(await bench.chartPoint(0.66, 0.04)));
  await expect(page.getByRole("tooltip")).toContainText(/net\.layers\.0\.mlp.*steps 3 to 5/);
  await expect(bench.inspector.getByRole("listitem")).toHaveText([
    "Resident400",
    "attention scratch400",
    "relu bf16[50]100",
    "embed bf16[10]20",
    "attention bf16[5]10",
  ]);
});

test("the summary says what is split, and the pieces stand under their module", async ({ bench }) => {
  await expect(bench.summary).not.toContainText("Split");
  await bench.openGraph(NETWORK.replaceAll("net.layers.0.mlp", "net.layers.0.mlp.piece 1 of 2"));
  await expect(bench.summary).toContainText("Split by rows: net.layers.0.mlp in 2 pieces.");
  await bench.showView("Breakdown");
  await expect(bench.button("net.layers.0.mlp.piece 1 of 2")).toBeVisible();
  await bench.button("Inside net.layers.0.mlp").click();
  await expect(bench.button("net.layers.0.mlp.piece 1 of 2")).toBeHidden();
});

test("the inspector tells how each result is stored", async ({ bench }) => {
  const stories = {
    norm_1:
      /net\.layers\.0\.norm.*\[0\] bf16\[100\], 200\. It is held until step 4.*\[1\] bf16\[2\], 4\. Nothing reads it/,
    flat: /0 scratch, 0 result.*It is a view of norm_1\[0\]/,
    addmm_1: /Readsflat.*Freesnorm_1\[0\]/,
    relu: /It takes the storage of addmm_1 in place/,
    "norm_1′": /It runs for norm_1′\[0\], norm_1′\[1\].*freed 204 over steps 5 to 6.*costs 2 ms/,
    grad: /It is an output, kept to the end/,
  };
  for (const [name, story] of Object.entries(stories)) {
    await bench.order.getByText(name, { exact: true }).click();
    await expect(bench.inspector).toContainText(story);
  }
});

test("the table and the graph are grouped by module", async ({ bench, page }) => {
  await bench.showView("Order");
  await expect(page.locator("td.module .name")).toHaveText([
    "net.embed",
    "net.layers.0.norm",
    "net.layers.0.mlp",
    "net.layers.1",
    "net.layers.0.norm",
  ]);
  await page.getByRole("searchbox").fill("0.MLP");
  await expect(page.locator("tbody td:first-child")).toHaveText(["3", "4", "5"]);

  await bench.showView("Graph");
  await expect(bench.chart.getByRole("button")).toHaveCount(3);
  for (const module of ["layers.0", "mlp"]) await bench.button(new RegExp(`^Open ${module}:`)).click();
  await expect(page.getByRole("navigation", { name: "Open blocks" }).getByRole("button")).toHaveText([
    "net",
    "layers",
    "layers.0",
    "mlp",
  ]);
  await bench.chart.getByRole("button", { name: /^relu/ }).hover();
  await expect(page.getByRole("tooltip")).toContainText(/bf16\[50\] 100.*Time1 ms/);
  await bench.choose("All operators");
  await expect(bench.chart.getByRole("button")).toHaveCount(7);
});

test("the breakdown says what is kept, saved and paid, by module and by kind", async ({ bench }) => {
  await bench.showView("Breakdown");
  const row = (name: string) => bench.view.getByRole("row").filter({ has: bench.button(name) });
  const norm = ["", "–", "204", "1 of 2", "2 ms +2.14%"];
  await expect(row("net.layers.0.norm").getByRole("cell")).toHaveText(norm);
  await expect(row("net.layers.0.mlp").getByRole("cell")).toHaveText(["", "100", "–", "0 of 3", "–"]);
  await bench.button("Inside net.layers.0").click();
  await expect(row("net.layers.0.norm")).toHaveCount(0);
  await bench.button("net.layers.0").click();
  await bench.expectStep("Step 7: norm_1′");

  await bench.choose("By kind of operator");
  await expect(row("norm").getByRole("cell")).toHaveText(norm.with(3, "1 of 1"));
  await bench.button("Kept").click();
  await expect(bench.view.getByRole("rowheader").first()).toHaveText("relu");
});

test("buffers are those of each result, and the resident bytes", async ({ bench }) => {
  await bench.showView("Buffers");
  await bench.order.nth(1).click();
  await expect(bench.view.locator(".step-changes")).toContainText(
    /allocate norm_1\[0\] at \d+, norm_1\[1\] at \d+\. After it: delete norm_1\[1\] at/,
  );
  await bench.order.last().click();
  await expect(bench.view.locator(".step-changes")).toContainText(
    /After it: delete attention at \d+, norm_1′\[0\] at \d+\.$/,
  );
  expect(await bench.pictureLabels("Buffers")).toEqual(expect.arrayContaining(["resident", "Resident"]));
});

test("when nothing fits, the module and the tensors that set the floor are named", async ({ bench }) => {
  await bench.budget.fill("800");
  await expect(bench.summary).toContainText(
    /at attention \(id 5\) in net\.layers\.1, where it must hold relu \(bf16\[50\], 100 bytes\).*400 of scratch and 400 resident/,
  );
});

test("a plan that is out of date gives no offsets, and another graph has none of its figures", async ({
  bench,
  page,
}) => {
  await bench.showView("Buffers");
  await bench.budget.fill("950");
  await bench.settled();
  const { text } = await downloaded(page, () => bench.button("Save offsets").click());
  expect(text).toMatch(/,offset,name\n.*,embed\n.*,"norm_1\[0\]"\n/);
  await bench.append("typo");
  await expect(bench.summary).toContainText("cannot be read");
  await expect(bench.button("Save offsets")).toBeDisabled();
  await expect(page.locator(".budget")).not.toContainText("950 bytes");
});
