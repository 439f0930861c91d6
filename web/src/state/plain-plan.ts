import type { Plan } from "remat";
import { isRecord, type PlainPlan, parseJson } from "./snapshot";

export const toPlain = ({ ops, starts }: Plan): PlainPlan => ({
  ops: Array.from(ops),
  starts: starts && Array.from(starts),
});

export const fromPlain = ({ ops, starts }: PlainPlan): Plan => ({
  ops: Int32Array.from(ops),
  starts: starts && Float64Array.from(starts),
});

/** A plan is stored again with each keystroke, and may be long. */
const written = new WeakMap<Plan, string>();

/** For the browser's storage and history. Empty for no plan. */
export function writePlan(plan: Plan | undefined): string {
  if (plan && !written.has(plan)) written.set(plan, JSON.stringify(toPlain(plan)));
  return (plan && written.get(plan)) ?? "";
}

const isCounts = (value: unknown): value is number[] =>
  Array.isArray(value) && value.every((count) => Number.isSafeInteger(count) && count >= 0);

/** Missing for anything that `writePlan` did not write. It has yet to be replayed. */
export function readPlan(text: unknown): Plan | undefined {
  const data = typeof text === "string" ? parseJson(text) : undefined;
  if (!isRecord(data) || !isCounts(data.ops)) return undefined;
  const { ops, starts } = data;
  return fromPlain({ ops, starts: isCounts(starts) && starts.length === ops.length ? starts : undefined });
}
