import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { downloaded } from "../support/download";
import { FORK, training, WORKED_1 } from "../support/graphs";
import { expect, go, press, sharedLink, test } from "../support/hosts";
import { fromRoot } from "../support/site";
import { WorkbenchPage } from "../support/workbench-page";

const fixture = (name: string) => readFile(fromRoot(`tests/fixtures/links/${name}`), "utf8");

test("a link shows another browser the same plan, view and step, and tells no server", async ({
  bench,
  page,
  browser,
  site,
}) => {
  await bench.open("#example=worked1&budget=450&lanes=2");
  await bench.showView("Order");
  await bench.order.nth(3).click();
  const order = await bench.order.allTextContents();
  const link = await sharedLink(page);
  expect(page.url()).toBe(link);

  const other = new WorkbenchPage(await (await browser.newContext({ serviceWorkers: "block" })).newPage());
  await other.page.goto(link);
  await expect(other.page.getByText("Opened without searching")).toBeVisible();
  await expect(other.order).toHaveText(order);
  await expect(other.budget).toHaveValue("450");
  await expect(other.page.getByRole("tab", { selected: true })).toHaveText("Order");
  await other.expectStep("Step 4");
  expect(JSON.stringify(site.requests)).not.toContain("state=");
  await other.page.context().close();
});

test("a link's plan is replayed as it is, until Search again", async ({ bench }) => {
  await bench.open((await fixture("v1-slow-plan.link")).trim());
  await bench.expectFigures(36, 350);
  await bench.button("Search again").click();
  await bench.expectFigures(31, 350);
});

test("a version 1 link's marks count in Buffers alone, until the user says otherwise", async ({ bench }) => {
  const link = (await readFile(fromRoot("tests/fixtures/plans/v1-marks.link"), "utf8")).trim();
  await bench.open(link.slice(link.indexOf("#")));
  await bench.expectFigures(18, 270);
  expect(await bench.text()).toContain("identity=0");
  await bench.showView("Buffers");
  await bench.order.nth(2).click();
  await expect(bench.view.locator(".step-changes")).toContainText("take over the input's buffer");
  await bench.button("Count them everywhere").click();
  // By today's rules the view is too large for its base to be overwritten.
  await bench.settled();
  await bench.order.nth(2).click();
  await expect(bench.view.locator(".step-changes")).toContainText("allocate relu");
});

test("a link made after Stop holds the plan that was on show", async ({ bench, page, site }) => {
  await page.goto(`./#src=${site.put("long.txt", training(400, 260))}&effort=thorough`);
  await expect(bench.summary).toHaveAttribute("data-time", /\d/);
  await bench.button("Stop").click();
  await expect(page.getByText("Stopped early")).toBeVisible();
  const [time, peak] = await bench.summary.evaluate(({ dataset }) =>
    [dataset.time, dataset.peak].map(Number),
  );
  await press(page, "Share");
  await expect(page.getByRole("dialog")).toContainText("longer than chat tools such as Discord take");
  await page.reload();
  await expect(page.getByText("Opened without searching")).toBeVisible();
  await bench.expectFigures(time, peak);
  await press(page, "Search again");
  await press(page, "Stop");
  await expect(page.getByText("Stopped early")).toBeVisible();
  expect(Number((await bench.summary.getAttribute("data-time")) ?? Number.NaN)).toBeLessThanOrEqual(time);
});

test("the address names a link from the moment that it is on show", async ({ bench, page }) => {
  await bench.open("#example=worked1");
  const watch = await page.evaluateHandle(() => ({
    address: new Promise<string>((resolve) => {
      const look = () => document.querySelector('.share[aria-busy="false"]') && resolve(location.href);
      new MutationObserver(look).observe(document.body, { subtree: true, childList: true });
    }),
  }));
  const link = await sharedLink(page);
  expect(await watch.evaluate(({ address }) => address)).toBe(link);

  await press(page, "Share");
  await expect(page.locator(".share")).toHaveAttribute("aria-busy", "false");
  await go(page, -1);
  await expect(page.getByRole("dialog")).toHaveCount(0);
  await bench.settled();
  await expect(page).toHaveURL(/#example=worked1$/);
});

test("a link carries the pipeline's result and the buffers' settings", async ({ bench, page }) => {
  await bench.open("#example=worked1&view=buffers");
  await bench.choose("Slots");
  await bench.showView("Pipeline");
  const stages = page.getByRole("spinbutton", { name: "Stages" });
  // In Firefox, Playwright adds to a number instead of replacing it.
  await stages.clear();
  await stages.fill("2");
  await expect(page.locator(".pipeline")).toContainText("of 2");
  await expect(page.locator(".pipeline")).toHaveAttribute("aria-busy", "false");
  const bottleneck = await page.locator(".pipeline").getAttribute("data-bottleneck");
  await sharedLink(page);
  await page.reload();
  await expect(page.locator(".pipeline")).toContainText("as saved");
  await expect(page.locator(".pipeline")).toHaveAttribute("data-bottleneck", bottleneck ?? "missing");
  await bench.showView("Buffers");
  await expect(page.getByRole("radio", { name: "Slots" })).toBeChecked();
});

test("back and forward go through links and the user's own text", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.expectFigures(21, 2048);
  await bench.open((await fixture("v1-slow-plan.link")).trim());
  await bench.expectFigures(36, 350);
  await bench.budget.fill("450");
  await bench.expectFigures(26, 400);
  await expect(page).not.toHaveURL(/#/);

  const steps = [
    [-1, 36, 350],
    [-1, 21, 2048],
    [1, 36, 350],
    [1, 26, 400],
  ] as const;
  for (const [move, time, peak] of steps) {
    await go(page, move);
    await bench.expectFigures(time, peak);
  }
});

test("a bad link or file gets a plain message and leaves the text alone", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  const link = (await fixture("v1-slow-plan.link")).trim();
  const links = {
    "cut short": link.slice(0, 90),
    damaged: link.slice(0, 40) + link.slice(44),
    "newer version": link.replace("=1.", "=2."),
    "some of its characters": link.slice(0, 50).replace("=", "%3D") + link.slice(54),
    "names no graph": link.replace("state=", ""),
    "no example called": "#example=missing",
    "must be from": "#example=chain&size=999999999",
  };
  for (const [reason, fragment] of Object.entries(links)) {
    await page.goto(`./${fragment}`);
    await expect(page.getByRole("alert")).toContainText(reason);
    await bench.expectFigures(21, 2048);
  }
  await bench.drop("half.remat", (await fixture("v1-lanes.remat")).slice(0, 99));
  await expect(page.getByRole("alert")).toContainText("half.remat could not be opened: it is cut short");
  await page.reload();
  await bench.expectFigures(21, 2048);
});

test("a saved file opens by a drop and by src, and its plan outlives a reload and Back", async ({
  bench,
  page,
  site,
}) => {
  await bench.open((await fixture("v1-slow-plan.link")).trim());
  await press(page, "Share");
  const { name, bytes: saved } = await downloaded(page, () => press(page, "Save as a file"));
  expect(name).toBe("worked1.remat");
  await press(page, "Close");

  await bench.open("#example=worked2");
  await bench.drop("plan.remat", saved);
  await bench.expectFigures(36, 350);
  await page.reload();
  await bench.expectFigures(36, 350);
  await bench.openExample("Cache slots");
  await go(page, -1);
  await bench.expectFigures(36, 350);
  await bench.open(`#src=${site.put("plan.remat", saved)}`);
  await bench.expectFigures(36, 350);
});

test("src needs CORS, sends no credentials, shows its source and notices a change", async ({
  bench,
  page,
  course,
}) => {
  const src = course.put("week3/graph.txt", WORKED_1);
  await page.context().addCookies([{ name: "session", value: "private", url: course.url }]);
  await bench.open(`#src=${src}`);
  await expect(page.getByRole("alert")).toContainText("(CORS)");

  course.headers = { "Access-Control-Allow-Origin": "*" };
  await bench.open(`#src=${src}&rule=overlap`);
  await bench.expectFigures(31, 350);
  await expect(page.getByRole("region", { name: "Graph" })).toContainText(new URL(src).host);
  expect(course.requests.flatMap(({ headers }) => headers.cookie ?? headers.referer ?? [])).toEqual([]);

  const readable = await sharedLink(page, "Readable link");
  expect(readable).toContain(`sha256=${createHash("sha256").update(WORKED_1).digest("hex")}&rule=overlap`);
  course.put("week3/graph.txt", FORK);
  await page.goto(readable);
  await expect(page.getByRole("alert")).toContainText("has changed since the link was made");
  await bench.expectFigures(31, 350);
});

test("a src that hangs can be stopped, and a long one is shown whole", async ({ bench, page, site }) => {
  site.hangs.add("slow.txt");
  await page.goto("./#src=slow.txt");
  await press(page, "Stop");
  await expect(page.getByRole("alert")).toContainText("slow.txt could not be fetched: it was stopped");
  await bench.expectFigures(31, 350);

  const file = `a%2F${"long-".repeat(12)}name.txt`;
  await bench.open(`#src=${site.put(file, FORK)}`);
  await bench.expectFigures(21, 2048);
  const name = page.getByRole("region", { name: "Graph" }).getByText(new URL(site.url).host);
  expect(await name.evaluate((label) => label.scrollWidth - label.clientWidth)).toBe(0);
});
