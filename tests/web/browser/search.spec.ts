import { expect, test } from "../support/fixtures";
import { FORK, training } from "../support/graphs";

test("a gap ends the search early, and a time limit marks it as stopped", async ({ bench, page }) => {
  await page.clock.install();
  await bench.openGraph(training(1500, 2000), "&effort=thorough&gap=90");
  await expect(bench.summary).toHaveAttribute("data-status", "feasible");
  await expect(page.getByText("Stopped early")).toBeHidden();

  await bench.setAdvanced("Time limit", "600.5");
  await bench.setAdvanced("Gap", "");
  await expect(page).toHaveURL(/effort=thorough&time-limit=600.5$/);
  // The time is up once the search has begun, however slow the machine.
  await expect(async () => {
    await page.clock.fastForward(601_000);
    await expect(page.getByText("Stopped early")).toBeVisible({ timeout: 1000 });
  }).toPass();
  await expect(bench.summary).not.toContainText("No plan");

  await bench.setAdvanced("Gap", "200");
  await expect(page.locator(".advanced").getByRole("alert")).toContainText("from 0 to 100");
});

test("Check my order improves a plan, makes one fit, and leaves the text alone", async ({ bench, page }) => {
  await bench.open("#example=worked1&view=check");
  const order = page.getByRole("textbox", { name: "Your order" });
  await order.fill("A B C D E A F");
  await bench.button("Improve it").click();
  await expect(page.getByRole("tab", { selected: true })).toHaveText("Timeline");
  await bench.expectFigures(31, 350);

  await bench.showView("Check my order");
  await expect(order).toHaveValue("A B C D E A F");
  await order.fill("A B C D E");
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText("Not valid");
  await expect(bench.button("Make it fit")).toBeHidden();
  await order.fill("A B C D E F");
  await bench.button("Make it fit").click();
  await bench.expectFigures(31, 350);
});

test("an order is spread over the lanes only when that is asked for", async ({ bench, page }) => {
  await bench.openGraph(FORK, "&lanes=2&view=check");
  await page.getByRole("textbox", { name: "Your order" }).fill("Left Right Join");
  const verdict = page.getByRole("region", { name: "Verdict" });
  await expect(verdict).toHaveAttribute("data-own-time", "21");
  await page.getByLabel("Spread it over the lanes").check();
  await expect(verdict).toHaveAttribute("data-own-time", "11");
});

test("the figures, the chart and the export follow one plan", async ({ bench, page }) => {
  await bench.open("#example=worked1&view=check");
  await page.getByRole("textbox", { name: "Your order" }).fill("A B C D E A F");
  await page.getByLabel("Show it in the other views").check();
  const expectTime = async (time: number) => {
    await bench.showView("Timeline");
    await expect(bench.summary.locator(".figure b").first()).toHaveText(String(time));
    await expect(bench.chart).toHaveAccessibleName(new RegExp(`time ${time},`));
    expect(JSON.parse((await bench.export("Order as JSON")).text).time).toBe(time);
  };
  await expectTime(36);
  await bench.showView("Trade-off");
  await bench.button("Open the plan for 400").click();
  await expectTime(26);
  await bench.choose("The written order");
  await expectTime(36);
});

test("an answer that is pasted over its graph is taken to Check my order", async ({ bench, page }) => {
  await bench.open();
  await bench.paste("{a, b, c, d, e, c', f}");
  await expect(bench.summary).toContainText("This is an order, not a graph.");
  await bench.button("Check it against Worked example 1").click();
  await expect(page.getByRole("region", { name: "Verdict" })).toContainText("Valid: time 31");
});
