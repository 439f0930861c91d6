import { mkdir, open, readFile, rm } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import type { Page } from "@playwright/test";
import { expect, expectPlan, press, test } from "../support/hosts";
import { fromRoot } from "../support/site";
import type { WorkbenchPage } from "../support/workbench-page";

/** A convolution and a few layers after it, with the free dimension `batch`. */
const MODEL = await readFile(fromRoot("tests/fuzz/seeds/onnx/layers"));
const DOT = "digraph { a [label=load, size=100, ms=0.25]; b [label=use, size=7, ms=1]; a -> b }";

const batch = (page: Page) => page.getByRole("spinbutton", { name: "batch" });

/** The peak of the first plan on show that has more than `least`. */
async function peakAbove(bench: WorkbenchPage, least: number) {
  const peak = async () => Number(await bench.summary.getAttribute("data-peak"));
  await expect.poll(peak).toBeGreaterThan(least);
  await bench.settled();
  return peak();
}

test("a dropped model asks for its dimensions, and offers a training step", async ({ bench, page, site }) => {
  const loadsReader = () => site.requests.some(({ path }) => path.includes("onnx"));
  await bench.open();
  expect(loadsReader()).toBe(false);
  await bench.drop("layers.onnx", MODEL);
  await expect(bench.summary.getByRole("spinbutton", { name: "batch" })).toBeVisible();
  await expect(page.getByRole("alert")).toHaveCount(0);
  await expect(page.locator("body")).not.toContainText(/--\w|cannot be read/);
  expect(loadsReader()).toBe(true);

  await page.reload();
  await batch(page).fill("2");
  const small = await peakAbove(bench, 0);
  await expect(page.locator(".source-card")).toContainText("ONNX format");
  await expect(page.getByLabel("Problems in the graph")).toContainText("gains little from recomputation");
  await expect(page.getByLabel("Problems in the graph")).toContainText("“Plan a training step” plans");
  await expect(batch(page)).toBeFocused();
  await expect(bench.button(/^Least, without it/)).toBeVisible();
  await batch(page).fill("64");
  const inference = await peakAbove(bench, small);
  await page.getByLabel("Plan a training step").check();
  const training = await peakAbove(bench, inference);
  await expect(page.getByLabel("Problems in the graph")).toContainText("is an estimate");

  await press(page, "Share");
  const link = await page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await page.reload();
  await expect(batch(page)).toHaveValue("64");
  await page.goto(link);
  await expect(page.getByRole("textbox", { name: "Graph text" })).toBeVisible();
  await expect(page.getByText("Opened without searching")).toBeVisible();
  await expect(bench.summary).toHaveAttribute("data-peak", String(training));
  await expect(bench.summary).toContainText("This training step is an estimate");
});

test("a model of 3 GB opens without its weights being loaded or kept", async ({ bench, page }, {
  outputDir,
}) => {
  const varint = (value: number): number[] =>
    value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];
  /** The start of a field that goes on with `rest` more bytes than these. */
  const field = (number: number, bytes: number[], rest: number) => [
    number * 8 + 2,
    ...varint(bytes.length + rest),
    ...bytes,
  ];
  // Protobuf merges a second graph into the first. This one has an initializer "~" of bytes, which nothing reads.
  const size = 3e9;
  const tensor = [8, ...varint(size), 16, 2, ...field(8, [126], 0), ...field(9, [], size)];
  const head = Buffer.concat([MODEL, Buffer.from(field(7, field(5, tensor, size), size))]);
  await mkdir(outputDir, { recursive: true });
  const file = await open(`${outputDir}/large.onnx`, "w");
  await file.write(head);
  await file.truncate(head.length + size);
  await file.close();

  await bench.open();
  await page.locator("input[type=file]").setInputFiles(`${outputDir}/large.onnx`);
  await batch(page).fill("2");
  await peakAbove(bench, 0);
  await expect(page.locator(".source-card")).toContainText(/large \(no weights\)\.onnx[\d,]+ bytes/);
  await rm(`${outputDir}/large.onnx`);
});

test("a model opens in an embed, and in the single file", async ({ bench, page, site }) => {
  await page.goto(`./embed.html#src=${site.put("layers.onnx", MODEL)}&dims=batch=2&training=1`);
  await expect(page.getByRole("region", { name: "Result" })).toHaveAttribute("data-status", "optimal");

  await page.goto(pathToFileURL(fromRoot("build/site/remat.html")).href);
  await bench.expectFigures(31, 350);
  await bench.drop("layers.onnx", MODEL);
  await expect(batch(page)).toBeVisible();
});

test("another tool's numbers are offered as sizes and times, and links keep the choice", async ({
  bench,
  page,
  site,
}) => {
  await bench.open(`#src=${site.put("dask.dot", DOT)}`);
  await expect(page.getByLabel("Problems in the graph")).toContainText("size");
  await expect(bench.summary).not.toHaveAttribute("data-peak");
  await press(page, "Sizes are “size”");
  await expect(page.getByLabel("Sizes from")).toHaveValue("size");
  await page.getByLabel("Times from").selectOption("ms");
  await expect(bench.summary).toContainText("Time1.25");
  await expect(bench.summary).toHaveAttribute("data-peak", "107");
  await expect(page).toHaveURL(/size-key=size&time-key=ms$/);

  await press(page, "Share");
  await page.goto(await page.getByRole("textbox", { name: "Link", exact: true }).inputValue());
  await expect(page.getByText("Opened without searching")).toBeVisible();
  await expectPlan(page, 125, 107);
});

test("a graph with no sizes says slots in every view, and takes no budget in bytes", async ({
  bench,
  page,
}) => {
  await bench.openGraph("digraph { a -> b -> c -> d; a -> d }");
  await bench.expectFigures(4, 3);
  await expect(bench.summary).toContainText("3 slots");
  for (const tab of await page.getByRole("tab").all()) {
    await tab.click();
    await expect(page.locator("[aria-busy=true]")).toHaveCount(0);
    await expect(page.getByRole("main")).not.toContainText(/\d ?(bytes?|B|KiB)\b/);
  }
  await bench.budget.fill("4 MiB");
  await expect(page.getByText("the graph has no sizes and counts slots").first()).toBeVisible();
});

test("a missing size can be given, or slots counted instead", async ({ bench, page }) => {
  await bench.open();
  await bench.paste("digraph { node [time_cost=1]; a [output_mem=100]; a -> b }");
  await expect(bench.summary).toContainText("'b' has no size");
  await press(page, "Count slots");
  await bench.expectFigures(2, 2);
  await page.getByLabel("Count slots, not bytes").click();
  await page.getByLabel("A missing size is").fill("1 KiB");
  await bench.expectFigures(2, 1124);
});

test("the page shows what it took a text for, and can be told otherwise", async ({ bench, page }) => {
  const format = page.getByLabel("Read as");
  await bench.open();
  await bench.paste("graph TD\nTD next\nTD other\n");
  await expect(format.locator(":checked")).toHaveText("Mermaid (detected)");
  await format.selectOption("Edge list");
  await bench.expectFigures(4, 2);
  await page.getByLabel("a depends on b").check();
  await bench.expectFigures(4, 3);
  await bench.drop("other.dot", "digraph { a -> b }");
  await expect(format.locator(":checked")).toHaveText("DOT (detected)");
});

test("a file that Remat knows but cannot read is named, with the way in", async ({ bench, page }) => {
  await bench.open();
  const header = '{"w":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}';
  const weights = Buffer.alloc(300_000);
  weights.writeUInt32LE(header.length);
  weights.write(header, 8);
  await bench.drop("model.safetensors", weights);
  await expect(page.getByRole("alert")).toContainText(/could not be opened.*safetensors/);
  await bench.expectFigures(31, 350);

  await bench.drop("flow.mmd", "flowchart LR\r\n  load --> clean --> train\r\n");
  await bench.expectFigures(3, 2);
});
