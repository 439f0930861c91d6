import { createRemat } from "remat";
import { afterAll, expect, test } from "vitest";
import {
  budgetText,
  formatBoundAbove,
  formatBudget,
  formatBytes,
  formatMemory,
  formatMemoryBeside,
  formatMemoryDown,
  formatMemoryExact,
  formatMoment,
  formatPercent,
  formatTick,
  formatTime,
  roundBudget,
} from "../../../web/src/model/format";
import { WORKED_1 } from "../support/graphs";

const remat = createRemat({ workers: 1 });
afterAll(() => remat.close());

const BYTES = { memoryUnit: "bytes" } as const;

test("figures are short but never misleading", () => {
  expect([350, 9999, 42_467_328, 29_361_664, 2 ** 30 - 1].map(formatBytes)).toEqual([
    "350",
    "9,999",
    "40.5 MiB",
    "28.01 MiB",
    "1 GiB",
  ]);
  expect([29_361_664, 2 ** 30 - 1].map((bytes) => formatMemoryDown(bytes, BYTES))).toEqual([
    "28 MiB",
    "1023.99 MiB",
  ]);
  expect([1_000_001, 1_048_576].map((bytes) => formatMemoryExact(bytes, BYTES))).toEqual([
    "976.57 KiB (1,000,001 bytes)",
    "1 MiB",
  ]);
  expect(formatMemoryBeside(42_467_327, 42_467_328, BYTES)).toBe("42,467,327 bytes");
  expect([1_000_000, 29_360_128].map((budget) => formatBoundAbove(29_361_664, budget, BYTES))).toEqual([
    "28 MiB",
    "29,361,664 bytes",
  ]);
  expect([0, 0.000_01, 0.0071, 0.0646, 0.1923, 0.9999, 1].map(formatPercent)).toEqual([
    "0%",
    "<0.01%",
    "0.71%",
    "6.46%",
    "19.2%",
    ">99.9%",
    "100%",
  ]);
  expect([formatTick(2_500_000, 500_000), formatTick(2_500_020, 20)]).toEqual(["2.5M", "2,500,020"]);
});

test("the budget field takes the unit that suits the size", () => {
  expect(
    [350, 42_467_328, 33_555_968, 33_555_969, 2_000_000_000].map((bytes) => budgetText(bytes, BYTES)),
  ).toEqual(["350", "40.5 MiB", "32.001465 MiB", "33555969", "2000000000"]);
});

test("every size works when it is typed back as a budget", async () => {
  const { file } = await remat.read(WORKED_1);
  if (!file) throw new Error("The graph could not be read.");
  const typedBack = async (budget: string) => (await remat.makeProblem(file, { budget })).problem?.budget;
  const sizes = [1000, 9999, 10_000, 1_024_000, 29_361_664, 33_555_968, 1000 * 2 ** 20, 1025 * 2 ** 17];
  for (let power = 14; power < 53; power += 3)
    sizes.push(...[-256, -1, 0, 1, 256].map((by) => 2 ** power + by));
  for (const bytes of sizes) {
    expect(await typedBack(formatMemory(bytes, BYTES))).toBeGreaterThanOrEqual(bytes);
    expect(await typedBack(formatMemory(bytes, BYTES))).toBeLessThan(bytes * 1.011);
    expect(await typedBack(formatMemoryDown(bytes, BYTES))).toBeLessThanOrEqual(bytes);
    expect(await typedBack(formatBudget(bytes, BYTES))).toBe(bytes);
    expect(await typedBack(formatMemory(bytes, BYTES))).toBe(roundBudget(bytes, BYTES));
    expect(await typedBack(formatMemoryDown(bytes, BYTES))).toBe(roundBudget(bytes, BYTES, "down"));
    expect(await typedBack(budgetText(bytes, BYTES))).toBe(bytes);
  }
});

test("slots are never written as bytes, and can be typed back", async () => {
  const { file } = await remat.read("a -> b");
  if (!file) throw new Error("The graph could not be read.");
  expect([1, 10_240].map((slots) => formatMemory(slots, file.graph))).toEqual(["1 slot", "10,240 slots"]);
  for (const budget of [formatMemory(10_240, file.graph), budgetText(10_240, file.graph)])
    expect((await remat.makeProblem(file, { budget })).problem?.budget).toBe(10_240);
});

test("times take the unit that suits them, if the graph names one", () => {
  const ns = { timeUnit: "ns", timeDecimals: 0 } as const;
  expect(formatTime(95_668_400, { timeDecimals: 0 })).toBe("95,668,400");
  expect([125, 123_450, 2000].map((time) => formatTime(time, { timeDecimals: 2 }))).toEqual([
    "1.25",
    "1,234.5",
    "20",
  ]);
  expect([0, 12, 2000, 95_668_488, 999_960, 4e12].map((time) => formatTime(time, ns))).toEqual([
    "0",
    "12 ns",
    "2 µs",
    "95.7 ms",
    "1 ms",
    "4,000 s",
  ]);
  expect(formatTime(25, { timeUnit: "ms", timeDecimals: 2 })).toBe("250 µs");
  expect([1e7, 2000, 0].map((step) => formatMoment(12_345_678, 95_668_488, step, ns))).toEqual([
    "12 ms",
    "12.346 ms",
    "12.345678 ms",
  ]);
});
