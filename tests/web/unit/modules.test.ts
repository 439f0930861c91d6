import type { BreakdownRow } from "remat";
import { expect, test } from "vitest";
import { endOfPath, Modules } from "../../../web/src/model/modules";
import { shownRows } from "../../../web/src/views/breakdown/rows";
import { openedWith } from "../../../web/src/views/graph/blocks";
import { groupByModule } from "../../../web/src/views/graph/grouping";
import { labelsFor } from "../../../web/src/views/timeline/module-labels";

const modulesFor = (scopes: string[]) => new Modules({ size: scopes.length, scope: (op) => scopes[op] });

test("any text is a path, and each operator's module has its whole scope", () => {
  const scopes = ["a.b", "", "a", "a.bc", ".", "a..b", ".a", "a.", "x.".repeat(50_000), "a.b"];
  const { path, parent, moduleOf } = modulesFor(scopes);
  expect(Array.from(moduleOf, (module) => path[module])).toEqual(scopes);
  expect(path[parent[moduleOf[3]]]).toBe("a");
  expect(path.length).toBeLessThan(30);
  expect([8, 7].map((room) => endOfPath("net.down.0.3", room))).toEqual(["down.0.3", ""]);
  expect([8, 7].map((room) => endOfPath("net.layers.3", room))).toEqual(["layers.3", ""]);
  expect([20, 11, 3, 2].map((room) => endOfPath("net.layers.3.mlp", room))).toEqual([
    "net.layers.3.mlp",
    "3.mlp",
    "mlp",
    "",
  ]);
});

test("modules that hold only another are passed over, and no block is too large to draw", () => {
  const scopes = ["m.enc.layers.0", "m.enc.layers.1", "m.head.fc", ...Array(20_000).fill("m")];
  const { parent, blockOf, title } = groupByModule(modulesFor(scopes));
  const titlesAbove = (block: number): string[] =>
    block < 0 ? [] : [...titlesAbove(parent[block]), title(block)];
  expect(titlesAbove(blockOf[1])).toEqual(["m", "Part 1", "Part 1", "enc.layers", "layers.1"]);
  expect(title(blockOf[2])).toBe("head.fc");
  const members = new Int32Array(parent.length);
  for (const block of [...blockOf, ...Array.from(parent).slice(1)]) members[block]++;
  expect(Math.max(...members)).toBeLessThanOrEqual(100);
});

test("the breakdown opens as many levels as fit, and sorts within each module", () => {
  const row = (name: string, parent: number | undefined, kept: number) =>
    ({ name, parent, kept }) as BreakdownRow;
  const rows = [row("net", undefined, 0)];
  for (let layer = 0; layer < 20; layer++) {
    const parent = rows.push(row(`net.${layer}`, 0, layer)) - 1;
    rows.push(row(`net.${layer}.a`, parent, 1), row(`net.${layer}.b`, parent, 2));
  }
  expect(shownRows(rows, new Set())).toHaveLength(21);
  const names = shownRows(rows, new Set(["net.19"]), "kept").map(({ row }) => row.name);
  expect(names.slice(0, 5)).toEqual(["net", "net.19", "net.19.b", "net.19.a", "net.18"]);
});

test("a model opens on its layers, with its loose operators in one box", () => {
  const layers = Array.from({ length: 600 }, (_, op) => `net.h.${Math.floor(op / 50)}`);
  const grouping = groupByModule(modulesFor(["net.embed", ...layers, "head", ...Array(49).fill("")]));
  const opened = openedWith(grouping, 0);
  const boxes = Array.from(grouping.parent).flatMap((parent, block) =>
    opened.includes(parent) && !opened.includes(block) ? grouping.title(block) : [],
  );
  expect(boxes).toEqual([
    "embed",
    ...Array.from({ length: 12 }, (_, layer) => `h.${layer}`),
    "head",
    "(no module)",
  ]);
  expect(grouping.blockOf.filter((block) => opened.includes(block))).toHaveLength(0);
});

test("layers that are too narrow for their names share a label", () => {
  const spans = [0, 1, 2, 3, 3, 2, 1, 0].map((layer, at) => ({
    path: `net.layers.${layer}`,
    left: at * 18,
    right: at * 18 + 18,
  }));
  expect(labelsFor(spans).map(({ text }) => text)).toEqual(["layers.0–3", "layers.3–0"]);
});
