import { gzipSync } from "node:zlib";
import { expect, test } from "../support/fixtures";
import { FORK, line, WORKED_1 } from "../support/graphs";

test("errors are marked in place, and the old plan is never shown as current", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK.replace("3 Join 2 0 1", "3 Join 2 0 one"));
  expect(await bench.summary.getAttribute("data-time")).toBeNull();
  await expect(bench.view).toContainText("There is no plan to show.");
  await expect(bench.button("Export")).toBeDisabled();

  await expect(page.locator(".cm-lintRange-error")).toHaveText("one");
  await expect(bench.summary).toContainText("The graph cannot be read. Line 5");
  await bench.button(/^Line 5/).click();
  await page.keyboard.type("1");
  await bench.expectFigures(21, 2048);
  await expect(page.locator(".cm-lintRange-error")).toHaveCount(0);
  await expect(page.getByText("Out of date")).toBeHidden();

  await bench.append("typo");
  await expect(page.getByText("Out of date")).toBeVisible();
  await expect(bench.button("Export")).toBeDisabled();
});

test("the editor loads on first use, and carries on from where the user was", async ({ bench, page }) => {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(/Editor-.*\.js/, (route) => released.then(() => route.continue()));
  await bench.open();
  await page.getByRole("textbox", { name: "Graph text" }).press("ControlOrMeta+Home");
  for (const key of ["ArrowRight", "ArrowRight", "Delete", "4", "Shift+ArrowRight"])
    await page.keyboard.press(key);
  release();
  await expect(bench.editor).toBeFocused();
  await page.keyboard.type("0");
  await bench.expectFigures(26, 400);
  await expect(bench.budget).toHaveValue("400");
});

test("files reach the core as bytes, and a wrong one loses nothing", async ({ bench, page }) => {
  await bench.open();
  await bench.drop("notepad.txt", Buffer.from(`\ufeff${FORK.replaceAll("\n", "\r\n")}`, "utf16le"));
  await bench.expectFigures(21, 2048);
  await expect(page.getByRole("textbox", { name: "Graph text" })).toHaveValue(FORK);

  const gzipped = { name: "line.txt.gz", mimeType: "application/gzip", buffer: gzipSync(line(9)) };
  await page.locator("input[type=file]").setInputFiles(gzipped);
  await bench.expectFigures(9, 2);

  await bench.drop("photos.zip", Buffer.from("PK\x03\x04\x14\x00\x00\x00\x08\x00", "latin1"));
  await expect(bench.summary).toContainText(/cannot be read.*ZIP/);
  await bench.button("Go back to line.txt.gz").click();
  await bench.expectFigures(9, 2);
});

test("the last input survives a reload, small or large", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.choose("Parallel");
  await bench.expectFigures(11, 3072);
  await page.reload();
  await bench.expectFigures(11, 3072);

  await bench.paste(line(10_000));
  await bench.expectFigures(10_000, 2);
  await expect(page.locator(".source-card")).toContainText("10,000 operators");
  await expect(bench.editor).toHaveCount(0);
  await page.reload();
  await bench.expectFigures(10_000, 2);
  await bench.button("How much memory do I need?").click();
  await expect(bench.button("Least, with recomputation: 2")).toBeVisible();
});

test("the gallery opens examples at a chosen size, and gives the user's text back", async ({
  bench,
  page,
}) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.button("Examples").click();
  const entries = page.getByRole("dialog").getByRole("listitem");
  await expect(entries).toHaveCount(13);
  await expect(entries.filter({ hasText: "Brush strokes" }).getByRole("spinbutton")).toHaveValue("10000");
  await expect(entries.getByRole("spinbutton")).toHaveCount(5);
  await bench.button("Open Worked example 2").click();
  await expect(bench.summary).toHaveAttribute("data-time", "95");

  await bench.button("Examples").click();
  await entries.filter({ hasText: "Chain" }).getByRole("spinbutton").fill("3");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Graph" })).toContainText("Chain, 3 layers");

  await bench.button("Go back to your own text").click();
  await bench.expectFigures(21, 2048);
});

test("a link gives the graph and its settings", async ({ bench, page }) => {
  await bench.openGraph(FORK, "&budget=150%&lanes=2&rule=overlap&require=all");
  await expect(bench.budget).toHaveValue("150%");
  await bench.expectFigures(17, 2048);

  await page.route("**/other.txt", (route) => route.fulfill({ body: WORKED_1 }));
  await page.goto("./#src=other.txt&rule=overlap&lanes=many");
  await bench.expectFigures(31, 350);
  await expect(page.getByRole("alert")).toContainText("lanes=many was ignored");

  await bench.paste(FORK);
  await expect(page).not.toHaveURL(/#/);
});

test("a link that cannot be fetched says why and leaves the text alone", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await page.route("**/unreachable.txt", (route) => route.abort());
  const links = {
    "missing.txt": "answered 404",
    "unreachable.txt": "cannot be reached",
    "data:,x": "only http",
  };
  for (const [src, reason] of Object.entries(links)) {
    await page.goto(`./#src=${src}`);
    await expect(page.getByRole("alert")).toContainText(reason);
    await bench.expectFigures(21, 2048);
  }
});

test("a second dropped file is said to be ignored", async ({ bench, page }) => {
  await bench.open();
  const dataTransfer = await page.evaluateHandle((text) => {
    const transfer = new DataTransfer();
    for (const name of ["one.txt", "two.txt"]) transfer.items.add(new File([text], name));
    return transfer;
  }, FORK);
  await page.locator(".editor").dispatchEvent("drop", { dataTransfer });
  await bench.expectFigures(21, 2048);
  await expect(page.getByText("That was one.txt, and two.txt was ignored.")).toBeVisible();
});
