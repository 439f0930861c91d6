import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { readdir, readFile } from "node:fs/promises";
import { createRemat } from "remat";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { makeExample } from "../../../web/src/input/examples";
import { fetchSource } from "../../../web/src/share/fetch-source";
import { lengthWarning } from "../../../web/src/share/length";
import {
  LINK_DEFAULTS,
  readFragment,
  settingsAsParameters,
  settingsIn,
  writeFragment,
} from "../../../web/src/share/parameters";
import { readSnapshot, toSavedState } from "../../../web/src/share/state";
import { readDims } from "../../../web/src/state/dims";
import type { Snapshot } from "../../../web/src/state/snapshot";
import { Workbench } from "../../../web/src/state/workbench";
import { VIEWS } from "../../../web/src/views/list";
import { FORK } from "../support/graphs";
import { fromRoot } from "../support/site";
import { StaticHost } from "../support/static-host";

const remat = createRemat({ workers: 1 });
afterAll(() => remat.close());

const write = async (snapshot: Snapshot) => remat.writeState(await toSavedState(remat, snapshot), "fragment");

async function shown(snapshot: Snapshot) {
  const workbench = new Workbench(remat);
  onTestFinished(() => workbench.dispose());
  workbench.restore(snapshot);
  await vi.waitUntil(() => !workbench.busy.value, { timeout: 50_000 });
  return workbench;
}

/** Listed against the order in which they must run, with ids that are not positions. */
const SAMPLE: Snapshot = {
  name: "größe & #1",
  text: "Join 99\n10 Join 2 30 20 0 5 1\n30 Left 0 1 5 10\n20 Right 0 1 5 10\n40 Unused 0 0 1 1\n",
  settings: {
    ...LINK_DEFAULTS,
    budget: "150%",
    rule: "overlap",
    require: "output",
    lanes: 2,
    effort: "quick",
    seed: 0,
    once: "L*, R?",
  },
  view: "order",
  viewSettings: { order: { query: "′" }, buffers: { strategy: "pool", alignment: 64 } },
  selection: { kind: "op", op: 3 },
  axis: "steps",
  range: { from: 0.25, to: 2 },
  ownOrder: "Right Left Join",
  plan: { ops: [1, 0, 2], starts: [0, 0, 10] },
};

test("a link keeps every part of a snapshot, and names operators by id", async () => {
  expect(await readSnapshot(remat, await write(SAMPLE))).toEqual(SAMPLE);
  const { plan, fields } = await toSavedState(remat, SAMPLE);
  expect([...(plan?.ids ?? [])]).toEqual([20, 30, 10]);
  expect(fields.op).toBe("40");
});

test("an open block is named by an operator, not by its number", async () => {
  const text = (await makeExample({ remat }, "attention")).content as string;
  for (const block of [1, 5]) {
    const snapshot = { ...SAMPLE, text, plan: undefined, viewSettings: { graph: { block } } };
    expect((await toSavedState(remat, snapshot)).fields["view.graph"]).toMatch(/"op":\d+,"depth":\d+/);
    expect((await readSnapshot(remat, await write(snapshot))).viewSettings).toEqual({ graph: { block } });
  }
});

test("text with errors can be shared", async () => {
  const snapshot = { ...SAMPLE, text: "not yet", plan: undefined };
  expect(await readSnapshot(remat, await write(snapshot))).toMatchObject({ text: "not yet" });
});

test("a link's claims are checked: its plan is replayed, and odd fields do no harm", async () => {
  const state = await toSavedState(remat, SAMPLE);
  const open = async (change: object) =>
    readSnapshot(remat, await remat.writeState({ ...state, ...change }, "file"));
  const fields = {
    budget: "3",
    time: "1",
    step: "-1",
    range: "5,1",
    "view.order": "[",
    "view.graph": '{"block":9}',
  };
  const odd = await open({ fields });
  expect(odd).toMatchObject({
    selection: { kind: "peak" },
    range: null,
    viewSettings: { graph: { block: 0 } },
  });
  expect((await shown(odd)).model.value?.replay.violation).toBeDefined();
  await expect(open({ plan: { ids: Float64Array.of(7) } })).rejects.toThrow("id 7");
  await expect(open({ fields: { rule: "quantum" } })).rejects.toThrow("a setting that this version");
});

// These files are never made again: each stands for links that people already have.
const FIXTURES = fromRoot("tests/fixtures/links");
test.for((await readdir(FIXTURES)).filter((name) => name.startsWith("v")))(
  "%s shows what it did",
  async (name) => {
    const expected = JSON.parse(await readFile(`${FIXTURES}/expected.json`, "utf8"))[name];
    const snapshot = await readSnapshot(remat, await readFile(`${FIXTURES}/${name}`));
    const { model, search } = await shown(snapshot);
    const { time, peak, violation } = model.value?.replay ?? {};
    const order = Array.from(model.value?.plan.ops ?? [], (op) => model.value?.graph.name(op)).join(" ");
    expect({ ...snapshot, time, peak, order }).toMatchObject(expected);
    expect([violation, search.value.value?.given]).toEqual([undefined, true]);
  },
);

const COMMAND = fromRoot("build/bin/remat");
const EXAMPLE = fromRoot("../shared/graphs/challenge/example1.txt");
test.for(["1", "4"])(
  "example1.txt with its plan on %s lanes fits a chat message",
  async (lanes, { skip }) => {
    skip(!existsSync(EXAMPLE), "the challenge's files are not beside the checkout");
    const flags = [
      "--lanes",
      lanes,
      "--effort",
      "quick",
      "--require",
      "all",
      "--rule",
      "overlap",
      "--threads",
      "1",
    ];
    const link = execFileSync(COMMAND, ["link", EXAMPLE, ...flags], { encoding: "utf8" });
    const workbench = await shown(await readSnapshot(remat, link));
    expect(workbench.model.value?.replay).not.toHaveProperty("violation");
    expect(Math.max(link.length, (await write(await workbench.snapshot())).length + 100)).toBeLessThan(2000);
  },
);

test.for(VIEWS.map(({ id }) => id))("the command makes a link to the view %s", async (view) => {
  const link = execFileSync(COMMAND, ["link", "-", "--view", view], { encoding: "utf8", input: FORK });
  expect((await readSnapshot(remat, link)).view).toBe(view);
});

test("a fragment keeps an address's own characters, and reports the settings that it leaves out", () => {
  const parameters = readFragment("#src=a+b.txt?x=1%26y=2&budget=50%&lanes=4&rule=Overlap&seed=x");
  expect(readFragment("#budget=7+MiB").budget).toBe("7 MiB");
  expect(parameters.src).toBe("a+b.txt?x=1&y=2");
  expect(readFragment(writeFragment(parameters))).toEqual(parameters);
  expect(settingsIn(parameters)).toEqual({
    settings: { budget: "50%", lanes: 4, rule: "overlap" },
    faults: [expect.stringContaining("seed=x was ignored")],
  });
});

test("a link says how to read a file and when to stop, in a form that reads back", () => {
  const link = "gap=0.5%&time-limit=.25&size-key=12&dims=batch=8,Max(1, n)=2&training=1";
  const { settings } = settingsIn(readFragment(link));
  expect(settings).toEqual({
    gap: 0.5,
    "time-limit": 0.25,
    "size-key": "12",
    dims: "batch=8,Max(1, n)=2",
    training: true,
  });
  expect(readDims(settings.dims ?? "")).toEqual({ batch: 8, "Max(1, n)": 2 });
  const written = writeFragment(settingsAsParameters({ ...LINK_DEFAULTS, ...settings }));
  expect(settingsIn(readFragment(written))).toEqual({ settings, faults: [] });
  expect(settingsIn(readFragment("gap=-1&time-limit=soon&dims=batch&training=yes")).faults).toHaveLength(4);
});

test("an address in src keeps its own escapes, however the link was written", () => {
  const address = "https://example.org/api/a%2Fb/raw?sig=x%2By%3D&ref=main";
  const written = [
    `src=${address.replace("&", "%26")}`,
    `src=${encodeURIComponent(address)}`,
    writeFragment({ src: address }),
    encodeURIComponent(writeFragment({ src: address })),
  ];
  expect(written.map((fragment) => readFragment(fragment).src)).toEqual(written.map(() => address));
  expect(readFragment("src=graphs/a%2fb%20c.txt").src).toBe("graphs/a%2Fb c.txt");
  expect(readFragment("src=graphs%2Fnet.txt").src).toBe("graphs/net.txt");
});

test("a fragment that mail or HTML has escaped reads as it was meant", () => {
  for (const fragment of ["example%3Dunet%26budget%3D50%25", "Example=unet&amp;budget=50%"])
    expect(readFragment(fragment)).toEqual({ example: "unet", budget: "50%" });
});

test("a link without settings has those of the format, and a long one a warning", async () => {
  const link = await remat.writeState({ text: "", fields: {} }, "fragment");
  expect((await readSnapshot(remat, link)).settings).toEqual(LINK_DEFAULTS);
  expect([2000, 2001, 65_537].map(lengthWarning)).toEqual([
    undefined,
    expect.stringContaining("2,000"),
    expect.stringContaining("65,536"),
  ]);
});

test("a fetch stops at its cap, and takes no credentials or half a hash", async () => {
  const host = await new StaticHost().start();
  onTestFinished(() => host.stop());
  const address = host.put("graph.txt", "x".repeat(100));
  expect((await fetchSource(address, { maxBytes: 100 })).content).toHaveLength(100);
  await expect(fetchSource(address, { maxBytes: 99 })).rejects.toThrow("larger than 99");
  await expect(fetchSource(address.replace("//", "//name:word@"))).rejects.toThrow("user name or password");
  await expect(fetchSource(address, { sha256: "abc" })).rejects.toThrow("64 hexadecimal digits");
  expect(host.requests).toHaveLength(2);
});
