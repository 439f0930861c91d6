import { expect, test } from "vitest";
import { panRange, Scale, zoomRange } from "../../../web/src/draw/scale";
import { fitText } from "../../../web/src/draw/surface";
import { escapeXml } from "../../../web/src/draw/svg-surface";
import { fileStem } from "../../../web/src/export/download";
import { formatBytes } from "../../../web/src/model/format";
import { DEFAULT_SETTINGS, readSettings } from "../../../web/src/state/snapshot";
import { ROW_HEIGHT, RowScroll } from "../../../web/src/views/order/scrolling";

test("ticks are whole and round, in binary units for bytes", () => {
  const ticks = (to: number, kind?: "bytes") =>
    new Scale({ from: 0, to }, { from: 200, to: 0 }).ticks(50, kind);
  expect(ticks(2)).toEqual([0, 1, 2]);
  expect(ticks(350)).toEqual([0, 100, 200, 300]);
  expect(ticks(45 * 2 ** 20, "bytes").map(formatBytes)).toEqual(["0", "20 MiB", "40 MiB"]);
});

test("zoom holds its anchor still, and neither zoom nor pan leaves the plan", () => {
  const range = { from: 20, to: 60 };
  expect(zoomRange(range, 2, 0.25, 100)).toEqual({ from: 25, to: 45 });
  expect(zoomRange(range, 0.01, 0.25, 100)).toEqual({ from: 0, to: 100 });
  expect(zoomRange(range, 1e9, 0, 100)).toEqual({ from: 20, to: 21 });
  expect(panRange(range, 5, 100)).toEqual({ from: 60, to: 100 });
});

test("a cut name keeps its mark and its characters whole", () => {
  expect(fitText("BatchMatMul", 50, "′")).toBe("Batch…′");
  expect(fitText("ab😀cdef", 28)).toBe("ab…");
  expect(fitText("BatchMatMul", 20)).toBe("");
});

test("any name can go into an SVG or a file's name", () => {
  expect(escapeXml('<a b="c">&\u0001\ud83d😀')).toBe("&#60;a b=&#34;c&#34;&#62;&#38;\ufffd\ufffd😀");
  expect(["Net v2.txt.gz (from example.org)", "", "..."].map(fileStem)).toEqual(["net-v2", "remat", "remat"]);
});

test("malformed stored settings give way to the defaults", () => {
  expect(readSettings({ lanes: "2", seed: 9, lenient: false, rule: 1, extra: true })).toEqual({
    ...DEFAULT_SETTINGS,
    seed: 9,
  });
  // Only an earlier release stores settings without `lenient`.
  expect(readSettings([])).toEqual({ ...DEFAULT_SETTINGS, lenient: true });
});

test.each([5, 1000, 5_000_000])("each of %i rows can be scrolled wholly into sight", (rowCount) => {
  const scroll = new RowScroll(rowCount, 400);
  let scrollTop = 0;
  for (const row of [
    rowCount - 1,
    0,
    1,
    Math.floor(rowCount / 2),
    Math.min(Math.floor(rowCount / 2) + 8, rowCount - 1),
  ]) {
    scrollTop = Math.round(scroll.reveal(row, scrollTop));
    const offset = (row - scroll.topRow(scrollTop)) * ROW_HEIGHT;
    expect(offset).toBeGreaterThanOrEqual(0);
    expect(Math.round(offset + ROW_HEIGHT)).toBeLessThanOrEqual(400);
  }
});
