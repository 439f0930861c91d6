import { readFile } from "node:fs/promises";
import type { Page } from "@playwright/test";
import { downloaded } from "../support/download";
import { FORK, line, WORKED_1 } from "../support/graphs";
import { expect, go, press, sharedLink, test } from "../support/hosts";
import { seeded } from "../support/random";
import { fromRoot } from "../support/site";
import type { StaticHost } from "../support/static-host";
import { storageSamples } from "../support/storage-samples";
import { WorkbenchPage } from "../support/workbench-page";

const SHARED = (await readFile(fromRoot("tests/fixtures/links/v1-slow-plan.link"), "utf8")).trim();

const rows = (page: Page) => page.getByRole("list", { name: "My graphs" }).getByRole("listitem");
const titles = (page: Page) => rows(page).getByRole("button", { name: /^Open / });

async function newTab(page: Page, fragment = "") {
  const tab = new WorkbenchPage(await page.context().newPage());
  await tab.open(fragment);
  return tab;
}

async function openOwn(bench: WorkbenchPage, title: string) {
  await press(bench.page, "My graphs");
  await press(bench.page, `Open ${title}`);
}

test("typed text outlives an example, an edit of that, a file and a reload", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.budget.fill("3000");
  await bench.openExample("Worked example 2");
  await page.reload();
  await expect(bench.summary).toHaveAttribute("data-time", "95");
  await bench.append("#");
  await expect(bench.button("Go back to your own text")).toBeVisible();

  await bench.drop("long.txt", line(10_000));
  await bench.button("Write or paste another").click();
  await bench.openExample("Cache slots");
  await page.reload();
  await press(page, "My graphs");
  await expect(titles(page)).toHaveText(["long.txt", "Copy of Worked example 2", "Join 4096"]);
  await press(page, "Open long.txt");
  await bench.expectFigures(10_000, 2);
  await openOwn(bench, "Join 4096");
  await bench.expectFigures(21, 2048);
  await expect(bench.budget).toHaveValue("3000");
});

test("graphs are renamed and deleted, and both can be undone", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.drop("line.txt", line(9));
  await bench.expectFigures(9, 2);
  await press(page, "My graphs");
  await press(page, "Rename Join 4096");
  await page.keyboard.type("<b>Week 3");
  await page.keyboard.press("Enter");
  await expect(bench.button("Rename <b>Week 3")).toBeFocused();
  await press(page, "Rename line.txt");
  await page.keyboard.type("never mind");
  await page.keyboard.press("Escape");
  await expect(titles(page)).toHaveText(["line.txt", "<b>Week 3"]);

  await press(page, "Delete line.txt");
  await expect(page.getByText("Deleted “line.txt”.")).toBeVisible();
  // A double click's second half may meet the next row's button. Firefox's driver does not count clicks.
  await bench.button("Delete <b>Week 3").dispatchEvent("click", { detail: 2 });
  await expect(titles(page)).toHaveText(["<b>Week 3"]);
  await expect(page.locator(".summary")).toHaveAttribute("data-time", "21");
  await press(page, "Undo");
  await press(page, "Undo");
  await expect(titles(page)).toHaveText(["line.txt", "Join 4096"]);
  await page.reload();
  await bench.expectFigures(9, 2);
});

test("a budget outlives a typo, a damaged link, and a paste that is undone", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.budget.fill("3000");
  await bench.append("x");
  await page.reload();
  await expect(bench.summary).toContainText("cannot be read");
  await bench.append("");
  await page.keyboard.press("Backspace");
  await bench.expectFigures(21, 2048);
  await expect(bench.budget).toHaveValue("3000");

  await page.goto("./#exampel=unet&budget=50%&lanes=2");
  await expect(page.getByRole("alert")).toContainText("There is no parameter “exampel”");
  await bench.paste(line(9));
  await bench.expectFigures(9, 2);
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.keyboard.press("ControlOrMeta+z");
  await bench.expectFigures(21, 2048);
  await expect(bench.budget).toHaveValue("3000");

  await press(page, "My graphs");
  await expect(titles(page)).toHaveText(["Join 4096", "op8 2"]);
  const { name, bytes } = await downloaded(page, () => press(page, "Save all"));
  await press(page, "Delete op8 2");
  await press(page, "Close");
  await bench.drop(name, bytes);
  await expect(page.getByText("Added 1 graph to My graphs, which had one")).toBeVisible();
});

test("two tabs keep their own work, also when both edit one graph", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  const second = await newTab(page);
  await second.append("# second tab");
  await expect(page.getByText("Another tab has changed this graph")).toBeVisible();
  await page.bringToFront();
  await page.reload();
  await bench.expectText(FORK);
  await second.page.bringToFront();
  await second.page.reload();
  await second.expectText(`${FORK}# second tab`);
});

test("a shared link opens beside the user's graph, and a change to it is kept", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  const tab = await newTab(page, SHARED);
  await tab.budget.fill("450");
  await tab.page.reload();
  await tab.expectFigures(26, 400);
  await go(tab.page, -1);
  await tab.expectFigures(36, 350);
  await go(tab.page, 1);
  await tab.expectFigures(26, 400);
  await tab.append("# mine now");
  await tab.button("Go back to your own text").click();
  await tab.expectText(FORK);
});

test("a change after Share and a reload is kept, in the same graph", async ({ bench, page }) => {
  await bench.open();
  await bench.paste(FORK);
  await bench.expectFigures(21, 2048);
  await sharedLink(page);
  await page.reload();
  await bench.settled();
  await bench.choose("Parallel");
  await page.reload();
  await bench.expectFigures(11, 3072);
  await press(page, "My graphs");
  await expect(titles(page)).toHaveText(["Join 4096"]);
});

test("a readable link follows its settings, inherits nothing and comes back whole", async ({
  bench,
  page,
}) => {
  const tab = page.getByRole("tab", { selected: true });
  await bench.open("#example=worked1&budget=450");
  await bench.budget.fill("400");
  await bench.showView("Order");
  await expect(page).toHaveURL(/#example=worked1&budget=400&view=order$/);

  await bench.paste(FORK);
  await bench.showView("Check my order");
  await page.getByRole("textbox", { name: "Your order" }).fill("Left Right Join");
  await go(page, -1);
  await bench.expectFigures(26, 400);
  await expect(bench.budget).toHaveValue("400");
  await expect(tab).toHaveText("Order");
  await go(page, 1);
  await expect(page.getByRole("textbox", { name: "Your order" })).toHaveValue("Left Right Join");

  await bench.open("#example=worked2");
  await expect(tab).toHaveText("Timeline");
  await bench.showView("Check my order");
  await expect(page.getByRole("textbox", { name: "Your order" })).toHaveValue("");
});

test("the address keeps up with more changes than a browser takes at once", async ({ bench, page }) => {
  await bench.open("#example=worked1");
  await bench.budget.evaluate((field: HTMLInputElement) => {
    for (let budget = 400; budget <= 1700; budget++) {
      field.value = String(budget);
      field.dispatchEvent(new Event("input"));
    }
  });
  await expect(page).toHaveURL(/budget=1700$/);
});

test("when storage is full the page says so, gives the text, and saves once there is room", async ({
  bench,
  page,
}) => {
  await bench.open();
  await bench.paste(`${WORKED_1}# ${"room ".repeat(200)}`);
  await page.evaluate(() => {
    for (let [size, key] = [2 ** 22, 0]; size >= 1; key++) {
      try {
        localStorage.setItem(`other${key}`, "x".repeat(size));
      } catch {
        size /= 2;
      }
    }
  });
  await bench.paste(FORK);
  const notice = page.getByText("Not saved: this browser's storage is full");
  await expect(notice).toBeVisible();
  expect((await downloaded(page, () => press(page, "Download"))).text).toBe(FORK);

  await press(page, "My graphs");
  await press(page, "Delete F 350");
  await expect(notice).toHaveCount(0);
  await page.reload();
  await bench.expectText(FORK);
});

test("where storage is refused the page says so, and keeps graphs for the visit", async ({ bench, page }) => {
  await page.addInitScript(() => {
    const get = () => {
      throw new DOMException("Refused", "SecurityError");
    };
    Object.defineProperties(window, { localStorage: { get }, indexedDB: { get } });
  });
  await bench.open();
  await bench.paste(FORK);
  await expect(page.getByText("Not saved: this browser refuses storage")).toBeVisible();
  await bench.openExample("Cache slots");
  await bench.button("Go back to your own text").click();
  await bench.expectFigures(21, 2048);
});

/** Leaves in the browser what an earlier release did. */
async function storeSample(page: Page, site: StaticHost, sample: string) {
  const { small, large, shows } = storageSamples[sample];
  await page.goto(site.put("blank.html", "<!doctype html><title>Blank</title>"));
  await page.evaluate(
    async ({ small, large }) => {
      for (const [key, text] of small) localStorage.setItem(key, text);
      const opening = indexedDB.open("remat");
      opening.onupgradeneeded = () => {
        const store = opening.result.createObjectStore("inputs");
        for (const [key, bytes] of large) store.put(Uint8Array.from(bytes), key);
      };
      await new Promise((done) => opening.addEventListener("success", done));
      opening.result.close();
    },
    { small: [...small], large: [...large].map(([key, bytes]) => [key, [...bytes]] as const) },
  );
  return shows;
}

test("a stored graph with missing sizes shows what it showed, until it is read as today", async ({
  bench,
  page,
  site,
}) => {
  await storeSample(page, site, "v2-gaps");
  await bench.open();
  await bench.expectFigures(17, 251);
  await expect(page.getByText("as an earlier release saved it")).toBeVisible();
  await page.reload();
  await bench.expectFigures(17, 251);
  await press(page, "Read it as today");
  await expect(bench.summary).toContainText("'left' and 1 more have no size");
  await page.reload();
  await expect(bench.button("Sizes are “ouput_mem”")).toBeVisible();
});

test("a file that the release stored opens with its settings", async ({ bench, page, site }) => {
  const shows = await storeSample(page, site, "v1-file");
  await bench.open();
  await bench.expectFigures(11, 3072);
  await bench.openExample("Cache slots");
  await page.reload();
  await openOwn(bench, shows.name);
  await bench.expectText(shows.text);
  await bench.expectFigures(11, 3072);
});

// unit/session-model.test.ts plays many more, without a browser.
test("a random visit leaves every text within reach", async ({ bench, page }) => {
  const random = seeded(12);
  const owed: string[] = [];
  const tabs = [bench];
  const fresh = () => {
    owed.push(`# Graph ${owed.length}\n${FORK}`);
    return owed[owed.length - 1];
  };
  const actions: ((tab: WorkbenchPage) => Promise<unknown>)[] = [
    (tab) => tab.paste(fresh()),
    (tab) => tab.drop(`Graph ${owed.length}`, fresh()),
    (tab) => tab.openExample("Worked example 2"),
    (tab) => tab.open(random.pick([SHARED, "#example=worked1&budget=450"])),
    (tab) => tab.budget.fill(String(3000 + random.below(1000))),
    async ({ page }) => {
      await sharedLink(page);
      await go(page, -1);
      await go(page, 1);
    },
    async (tab) => {
      const before = [await tab.text(), await tab.budget.inputValue()];
      await tab.page.reload();
      await tab.expectText(before[0]);
      await expect(tab.budget).toHaveValue(before[1]);
    },
    async () => tabs.length < 2 && tabs.push(await newTab(page)),
  ];
  await bench.open();
  // Each action twice, in a random order.
  const turns = [...actions, ...actions];
  while (turns.length > 0) {
    const tab = random.pick(tabs);
    await tab.page.bringToFront();
    await turns.splice(random.below(turns.length), 1)[0](tab);
    await tab.settled();
  }
  await page.bringToFront();
  for (const [index, text] of owed.entries()) {
    await press(page, "My graphs");
    await bench.button(`Open Graph ${index}`).first().click();
    await bench.expectText(text);
  }
});
