import type { Page } from "@playwright/test";
import { FORK, line } from "../support/graphs";
import { article, expect, expectPlan, press, test } from "../support/hosts";

const element = (site: string, attributes: string, text = "") =>
  article(`<script src="${site}remat-plan.js"></script><remat-plan ${attributes}>${text}</remat-plan>`);

async function attempt(page: Page, order: string) {
  await page.getByRole("textbox", { name: "Your order" }).fill(order);
  await press(page, "Check");
}

const score = (page: Page) => page.locator("[data-score]");

test("an exercise on two lanes is solved by typing names, and opens in full with the same time", async ({
  page,
  course,
  site,
}) => {
  await page.goto(course.put("index.html", element(site.url, 'exercise lanes="2"', FORK)));
  await attempt(page, "Left Right Join");
  await expect(score(page)).toHaveAttribute("data-score", "100");
  await expect(page.getByRole("region", { name: "Verdict" })).toHaveAttribute("data-own-time", "11");

  const opened = page.context().waitForEvent("page");
  await press(page, "Open in full");
  await expect((await opened).getByRole("region", { name: "Verdict" })).toHaveAttribute(
    "data-own-time",
    "11",
  );
});

test("the score goes when the order changes, and Show step stays in the reader's plan", async ({
  page,
  course,
  site,
}) => {
  await page.goto(course.put("index.html", element(site.url, 'exercise example="worked1"')));
  await attempt(page, "A B C D E C F");
  await expect(score(page)).toHaveAttribute("data-score", "100");
  await page.getByRole("textbox", { name: "Your order" }).fill("C B A D E F");
  await expect(score(page)).toHaveCount(0);

  await press(page, "Check");
  await press(page, "Show the solver's plan");
  const order = page.getByRole("list", { name: "Order", exact: true }).getByRole("button");
  await expect(order).toHaveCount(7);
  await press(page, "Show step 5");
  await expect(order).toHaveText(["C", "B", "A", "D", "E", "F"]);
  await expect(page.getByRole("radio", { name: "Yours" })).toBeChecked();
});

test("sizes that differ read differently", async ({ page, course, site }) => {
  const text = "B 2000001\n0 A 0 0 1000000 1\n1 B 1 0 0 1000001 1\n";
  await page.goto(course.put("index.html", element(site.url, "exercise", text)));
  await expect(page.getByRole("region", { name: "Exercise" })).toContainText(
    "a memory of 1.91 MiB (2,000,001 bytes)",
  );
  await expect(page.getByRole("cell", { name: /bytes/ })).toHaveText([
    /^976.57 KiB\s*1,000,000 bytes$/,
    /^976.57 KiB\s*1,000,001 bytes$/,
  ]);
});

test("the diagram shows the target", async ({ page, course, site }) => {
  await page.goto(course.put("index.html", element(site.url, "exercise", line(12))));
  const target = page.getByRole("button", { name: /^op11/ });
  await page.locator(".statement-diagram").scrollIntoViewIfNeeded();
  await expect(target).toBeInViewport({ ratio: 0.99 });
});

test("without edit=budget, no view changes the budget", async ({ page, course, site }) => {
  await page.goto(course.put("index.html", element(site.url, 'example="worked1" views="tradeoff"')));
  await expect(page.locator(".tradeoff")).toHaveAttribute("aria-busy", "false");
  const table = page.getByRole("table", { name: "Time against budget" });
  await expect(table.getByRole("row").last()).toContainText("400");
  await expect(table.getByRole("button")).toHaveCount(0);
  await expectPlan(page, 31, 350);

  await page.locator("remat-plan").evaluate((plan) => plan.setAttribute("edit", "budget"));
  // The embed starts anew, and its table moves until the plan and the curve are there.
  await expectPlan(page, 31, 350);
  await expect(page.locator(".tradeoff")).toHaveAttribute("aria-busy", "false");
  await press(page, "Open the plan for 400");
  await expectPlan(page, 26, 400);
});

test("a pasted graph is scored on the exercise's lanes, and the solver's plan is the solver's", async ({
  page,
  course,
  site,
}) => {
  const attributes = 'exercise lanes="2" edit="graph" views="check,timeline"';
  await page.goto(course.put("index.html", element(site.url, attributes, line(3))));
  await page.getByRole("textbox", { name: "Graph text" }).fill(FORK);
  await expect(page.getByRole("cell", { name: "Unused" })).toBeVisible();
  await attempt(page, "Left Right Join");
  await expect(score(page)).toHaveAttribute("data-score", "100");
  await attempt(page, "Left Right Left Join");
  await expect(page.getByRole("region", { name: "Verdict" })).toHaveAttribute("data-own-time", "21");
  await press(page, "Show the solver's plan");
  await expect(page.getByRole("application", { name: /^Timeline of 3 runs/ })).toBeVisible();
});
