import { readFile } from "node:fs/promises";
import { createRemat } from "remat";
import { afterAll, expect, test } from "vitest";
import { readBackup, writeBackup } from "../../../web/src/library/backup";
import { distinctTitles } from "../../../web/src/library/describe";
import { openFile } from "../../../web/src/share/open-file";
import { asText, FakeBrowser } from "../support/fake-browser";
import { FORK, line, NETWORK, WORKED_1 } from "../support/graphs";
import { fromRoot } from "../support/site";
import { storageSamples } from "../support/storage-samples";

const remat = createRemat({ workers: 1 });
afterAll(() => remat.close());

const LARGE = line(10_000);
const texts = async (browser: FakeBrowser) =>
  (await browser.stored()).map(({ source }) => asText(source.content));

function browserWith(sample: string) {
  const browser = new FakeBrowser(remat);
  for (const [key, text] of storageSamples[sample].small) browser.small.set(key, text);
  for (const [key, bytes] of storageSamples[sample].large) browser.large.set(key, bytes);
  return browser;
}

async function tabWith(text: string) {
  const browser = new FakeBrowser(remat);
  const tab = await browser.openTab();
  tab.workbench.inputs.replace(text);
  return { browser, tab };
}

test.for(Object.keys(storageSamples))("the storage %s opens as it did, on every visit", async (sample) => {
  const browser = browserWith(sample);
  const { name, plan, ...shows } = storageSamples[sample].shows;
  for (const tab of [await browser.openTab(), await browser.openTab()]) {
    expect(tab.shown).toMatchObject(shows);
    expect(tab.workbench.work.value?.plan?.ops).toEqual(plan && Int32Array.from(plan));
    expect(tab.workbench.inputs.source.value?.name).toBe(name);
  }
  expect(await texts(browser)).toEqual([shows.text]);
  expect([...browser.small.keys(), ...browser.large.keys()]).not.toContain("remat:input:1");
});

test("the old slot is also taken in behind a link, and stays while there is no room for its graph", async () => {
  const browser = browserWith("v1-file");
  const { text } = storageSamples["v1-file"].shows;
  browser.room.large = 0;
  expect((await browser.openTab()).shown.text).toBe(text);
  expect(await texts(browser)).toEqual([]);
  browser.room.large = Number.POSITIVE_INFINITY;
  await browser.openTab("example=worked2");
  expect(await texts(browser)).toEqual([text]);
});

test("a file is kept once and as it was; an edit is a copy", async () => {
  const { browser, tab } = await tabWith(WORKED_1);
  const file = new File([FORK], "fork.txt", { lastModified: 1 });
  await openFile(tab.workbench, file);
  await openFile(tab.workbench, file);
  tab.workbench.inputs.type(`${FORK}#`);
  tab.workbench.inputs.type(`${FORK}# a`);
  expect((await browser.stored()).map(({ source }) => source.name)).toEqual([
    "Copy of fork.txt",
    "fork.txt",
    "",
  ]);
  expect(await texts(browser)).toEqual([`${FORK}# a`, FORK, WORKED_1]);
});

test("large texts and orders come back, and leave nothing behind when deleted", async () => {
  const { browser, tab } = await tabWith(LARGE);
  tab.workbench.ownOrder.content.value = LARGE.toUpperCase();
  await tab.reload();
  expect(tab.shown).toMatchObject({ text: LARGE, order: LARGE.toUpperCase() });

  const undo = await tab.session.deleteGraph(tab.session.graphId.value ?? "");
  expect([browser.small.size, browser.large.size]).toEqual([0, 0]);
  await undo();
  await tab.reload();
  expect(tab.shown).toMatchObject({ text: LARGE, order: LARGE.toUpperCase() });
});

test.for(["small", "large"] as const)(
  "with %s storage full, old and new text are both within reach",
  async (kind) => {
    const { browser, tab } = await tabWith(FORK);
    const { library } = tab.session;
    const longer = kind === "small" ? `${FORK}# ${"x".repeat(999)}` : FORK + LARGE;
    browser.room[kind] = 1000;
    tab.workbench.inputs.type(longer);
    await library.settled();
    expect(library.unsaved.value.map(({ unsaved }) => unsaved?.why)).toEqual(["full"]);
    expect([library.isAtRisk, await texts(browser)]).toEqual([true, [FORK]]);

    await tab.follow("example=worked2");
    await tab.go(-1);
    expect(tab.shown.text).toBe(longer);
    browser.room[kind] = Number.POSITIVE_INFINITY;
    tab.workbench.inputs.change({ lanes: 2 });
    await library.settled();
    expect([library.isAtRisk, await texts(browser)]).toEqual([false, [longer, FORK]]);
  },
);

test("damaged storage costs only what is damaged, and the loss is reported", async () => {
  const { browser, tab } = await tabWith(FORK);
  tab.workbench.inputs.replace(LARGE);
  await tab.session.library.settled();
  browser.large.clear();
  browser.small.set("remat:graph:2:broken", '{"name": "x", "revi');
  await tab.reload();
  expect(tab.workbench.complaint.value).toContain("no longer in this browser's storage");
  expect(tab.shown.text).toBe(FORK);
  expect(browser.small.has("remat:graph:2:broken")).toBe(true);
});

test("a new name reaches the other tab, and starts no search", async () => {
  const { browser, tab } = await tabWith(FORK);
  const other = await browser.openTab();
  const question = other.workbench.inputs.question.value;
  tab.session.library.rename(tab.session.graphId.value ?? "", "Week 3");
  other.hear();
  expect(other.workbench.inputs.source.value?.name).toBe("Week 3");
  expect(other.workbench.inputs.question.value).toBe(question);
  expect(await texts(browser)).toHaveLength(1);
});

test("files with one name, size and date are two graphs, with two titles", async () => {
  const { browser, tab } = await tabWith(WORKED_1);
  const other = FORK.replace("Left", "West");
  for (const text of [FORK, other])
    await openFile(tab.workbench, new File([text], "net.txt", { lastModified: 1 }));
  await tab.session.library.settled();
  expect(await texts(browser)).toEqual([other, FORK, WORKED_1]);
  expect([...distinctTitles(tab.session.library.graphs.value).values()]).toEqual([
    "F 350",
    "net.txt",
    "net.txt (2)",
  ]);
});

test("pasted JSON is called after its operators", async () => {
  const tab = await new FakeBrowser(remat, true).openTab();
  tab.workbench.inputs.replace(JSON.stringify(JSON.parse(NETWORK), undefined, 1));
  await tab.settled();
  await tab.reload();
  expect([...distinctTitles(tab.session.library.graphs.value).values()]).toEqual(["embed → grad"]);
});

test("a hundred long texts fit in five million characters, and storage is asked once to keep them", async () => {
  const browser = new FakeBrowser(remat);
  browser.room.small = 5_000_000;
  const tab = await browser.openTab();
  expect(browser.persistRequests).toBe(0);
  const all = Array.from({ length: 100 }, (_, number) => `# ${number}\n${LARGE.slice(0, 190_000)}`);
  for (const text of all) {
    tab.workbench.inputs.replace(text);
    await tab.session.library.settled();
  }
  expect([tab.session.library.unsaved.value, browser.persistRequests]).toEqual([[], 1]);
  const oldest = tab.session.library.graphs.value[99];
  expect(oldest.heading).toBe("0");
  await tab.session.openGraph(oldest.id);
  tab.workbench.inputs.type(`${all[0]}#`);
  expect(await texts(browser)).toEqual([`${all[0]}#`, ...all.slice(1).reverse()]);
});

const asFile = (bytes: BlobPart) => new File([bytes], "remat-graphs.zip");

test("all graphs go to another browser in one file, once, with their settings, orders and plans", async () => {
  const { browser, tab } = await tabWith(`\ufeff${LARGE}`);
  await openFile(tab.workbench, new File([Buffer.from(`\ufeff${FORK}`, "utf16le")], "größe.txt"));
  tab.workbench.inputs.change({ budget: "3000", lanes: 2 });
  tab.workbench.ownOrder.content.value = "Left Right Join";
  tab.workbench.hold({
    plan: { ops: Int32Array.of(0, 1, 3), starts: Float64Array.of(0, 0, 10) },
    planIsGiven: true,
  });
  const { file, lost } = await writeBackup(tab.session.library);

  const other = new FakeBrowser(remat);
  const { library } = (await other.openTab()).session;
  expect([lost, await readBackup(library, asFile(file))]).toEqual([[], { added: 2, known: 0 }]);
  expect(await readBackup(library, asFile(file))).toEqual({ added: 0, known: 2 });
  expect(await other.stored()).toEqual(await browser.stored());
  expect((await other.stored())[0].plan?.starts).toHaveLength(3);
  await expect(readBackup(library, asFile(file.slice(0, 400)))).rejects.toThrow("damaged or cut short");
});

test("version 1 of that file opens as it did", async () => {
  const browser = new FakeBrowser(remat, true);
  const tab = await browser.openTab();
  await readBackup(tab.session.library, asFile(await readFile(fromRoot("tests/fixtures/backups/v1.zip"))));
  const next = await browser.openTab();
  await next.settled();
  expect(next.shown).toMatchObject({ text: FORK, settings: { budget: "3000" }, order: "Left Right Join" });
  expect([next.time, await texts(browser)]).toEqual([31, [FORK, WORKED_1]]);
});

test("a link's unknown parameters and bad values are reported, and its plan is shown", async () => {
  const tab = await new FakeBrowser(remat, true).openTab(
    "example=worked1&bugdet=1&budget=lots&reverse-edges=1",
  );
  await tab.settled();
  expect(tab.workbench.complaint.value).toMatch(
    /“bugdet” was ignored.*reverse-edges=true was ignored.*budget=lots was ignored/,
  );
  expect(tab.time).toBe(31);
});
