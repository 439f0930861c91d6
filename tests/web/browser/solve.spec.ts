import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "../support/fixtures";
import { FORK, training, WORKED_1 } from "../support/graphs";
import { fromRoot } from "../support/site";

test("opens on the first worked example, solved", async ({ bench }) => {
  await bench.open();
  await bench.expectFigures(31, 350);
  await expect(bench.order).toHaveText(["A", "B", "C", "D", "E", "C′", "F"]);
  await expect(bench.summary).toContainText("+5 19.2%");
  await expect(bench.summary).toContainText("proved optimal");
  await expect(bench.summary).toContainText("overlap rule");
  await expect(bench.budget).toHaveValue("350");
});

test("solves a pasted graph, and follows its budget and mode", async ({ bench, page }) => {
  await bench.open();
  await bench.budget.fill("400");
  await bench.expectFigures(26, 400);

  await bench.paste(FORK);
  await bench.expectFigures(21, 2048);
  await expect(bench.budget).toHaveValue("4096");
  await expect(bench.summary).toContainText("1 operator skipped");

  await bench.choose("Parallel");
  await expect(page.getByRole("spinbutton", { name: "Lanes" })).toHaveValue("2");
  await bench.expectFigures(11, 3072);
  expect(await bench.pictureLabels("Timeline")).toEqual(expect.arrayContaining(["Lane 1", "Lane 2"]));

  await bench.budget.fill("2.5 KiB");
  await bench.expectFigures(21, 2048);
  await bench.budget.fill("150%");
  await bench.expectFigures(11, 3072);
  await bench.choose("Sequential");
  await bench.expectFigures(21, 2048);

  await bench.budget.fill("plenty");
  await expect(bench.budget).toHaveAttribute("aria-invalid", "true");
  await expect(bench.summary).toContainText("The budget cannot be read");
  await expect(bench.summary).not.toHaveAttribute("data-time");
});

test("the advanced settings change the problem", async ({ bench }) => {
  await bench.open();
  await bench.setAdvanced("Once", "C");
  await bench.expectFigures(36, 350);
  await expect(bench.order.filter({ hasText: "′" })).toHaveText(["A′"]);

  await bench.paste(FORK);
  await bench.setAdvanced("Once", "");
  await bench.setAdvanced("Require", "all");
  await bench.expectFigures(28, 2048);
  await bench.setAdvanced("Rule", "overlap");
  await bench.expectFigures(28, 1536);
});

test("when nothing fits, it names the place and offers a budget and the other rule", async ({ bench }) => {
  await bench.openGraph(WORKED_1);
  await expect(bench.summary).toHaveAttribute("data-status", "infeasible");
  await expect(bench.summary).not.toHaveAttribute("data-time");
  await expect(bench.summary).toContainText("No plan fits in 350");
  await expect(bench.summary).toContainText(/at least 450 at [DF] \(id \d\), where it must hold A \(100\), /);

  await bench.button("Use the overlap rule").click();
  await bench.expectFigures(31, 350);
  await bench.setAdvanced("Rule", "additive");
  await bench.button("Use a budget of 450").click();
  await bench.expectFigures(31, 450);
});

test("a budget just above the least is offered too if it is much faster", async ({ bench }) => {
  await bench.openGraph("Return 500\n0 A 0 0 1 400\n1 B 1 0 0 1 1\n2 C 1 1 900 1 1\n3 Return 2 0 2 0 1 1\n");
  await expect(bench.button("Use a budget of 902")).toBeVisible();
  await bench.button("Use 903, which is much faster").click();
  await bench.expectFigures(403, 903);
  await bench.button("Least, with recomputation: 902").click();
  await bench.expectFigures(803, 902);
  await bench.button("A little more, and much faster: 903").click();
  await bench.expectFigures(403, 903);
});

test("the slider marks the least budgets, and sets the budget", async ({ bench, page }) => {
  await bench.open();
  await bench.button("Examples").click();
  await bench.button("Open Cache slots").click();
  await bench.button("Least, with recomputation: 4").click();
  await bench.expectFigures(18, 4);
  await bench.button("Least, without it: 5").click();
  await bench.expectFigures(17, 5);
  await expect(page.locator(".slider-marks span")).toHaveCount(3);

  await page.getByRole("slider").press("ArrowLeft");
  await expect(bench.budget).toHaveValue("4");
  await bench.expectFigures(18, 4);
});

test("Stop keeps the best plan so far", async ({ bench, page }) => {
  await bench.open();
  await bench.setAdvanced("Effort", "thorough");
  await bench.drop("long.txt", training(1500, 2000));
  await expect(bench.summary).toContainText("of 2,000");
  await expect(page.getByRole("progressbar")).toBeVisible();
  await expect(bench.summary).toHaveAttribute("aria-busy", "true");
  const earlier = Number(await bench.summary.getAttribute("data-time"));

  await bench.button("Stop").click();
  await bench.settled();
  await expect(page.getByText("Stopped early")).toBeVisible();
  const kept = Number(await bench.summary.getAttribute("data-time"));
  expect(kept).toBeGreaterThan(0);
  expect(kept).toBeLessThanOrEqual(earlier);
  expect(Number(await bench.summary.getAttribute("data-peak"))).toBeLessThanOrEqual(2000);
});

test("the challenge's large file is solved while the page still answers", async ({ bench, page }) => {
  const path = fromRoot("../shared/graphs/challenge/example5-prefix.txt");
  test.skip(!existsSync(path), "the challenge's files are not beside this checkout");
  await bench.open();
  await bench.setAdvanced("Effort", "quick");
  await bench.drop("example5-prefix.txt", readFileSync(path));
  await expect(bench.summary).toHaveAttribute("aria-busy", "true");
  await bench.showView("Order");
  await expect(page.getByRole("searchbox")).toBeVisible();

  await expect(page.locator(".source-card")).toContainText("66,285 operators");
  await bench.settled();
  await expect(page.getByLabel("Problems in the graph")).toContainText("every operator is required");
  await expect(page.getByRole("grid")).toHaveAttribute("aria-rowcount", "66286");
  const [, budget] = readFileSync(path, "utf8").split(/\s+/, 2);
  await expect(bench.summary).toHaveAttribute("data-peak", /^\d+$/);
  expect(Number(await bench.summary.getAttribute("data-peak"))).toBeLessThanOrEqual(Number(budget));
});

test("where the proof names no place, the reason has that of the leanest plan", async ({ bench }) => {
  const flags = "generate layered --size 30 --seed 6".split(" ");
  await bench.openGraph(
    execFileSync(fromRoot("build/bin/remat"), flags, { encoding: "utf8" }),
    "&budget=100&once=*",
  );
  await expect(bench.summary).toContainText(
    /leanest plan found has its peak at \w+ \(id \d+\), where it holds Op/,
  );
});
