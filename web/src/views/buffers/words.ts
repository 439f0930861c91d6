import { STORAGE } from "../../model/copies";
import { formatCount, formatMemory, formatNumber, someOf } from "../../model/format";
import type { Scene } from "./scene";
import type { Allocation } from "./tasks";

/** "in slot 2", "in block 3 at 4,096" or "at 4,096". */
export function placeOf({ strategy, buffers, layout }: Allocation, buffer: number): string {
  const device = layout.arenas.length > 1 ? ` on device ${buffers.device[buffer]}` : "";
  const block = formatNumber(layout.blocks?.[buffer] ?? 0);
  if (strategy === "slots" && !buffers.scratch[buffer]) return `in slot ${block}${device}`;
  return `${strategy === "pool" ? `in block ${block} ` : ""}at ${formatNumber(layout.offsets[buffer])}${device}`;
}

/** What a runtime does before and after the step. */
export function stepChanges(
  allocation: Allocation,
  run: number,
): { before: string; after: string } | undefined {
  const { plan, buffers, strategy } = allocation;
  if (!plan) return;
  const { copies, problem } = plan.model;
  const placed = (buffer: number) => `${copies.label(plan.firstCopy[buffer])} ${placeOf(allocation, buffer)}`;
  const listed = (verb: string, some: number[]) =>
    some.length > 0 ? [`${verb} ${someOf(some, placed)}`] : [];

  const fresh = copies.madeBy(run).filter((copy) => plan.copyKind[copy] === STORAGE.own);
  const allocations = listed(
    "allocate",
    fresh.map((copy) => plan.copyBuffer[copy]),
  );
  const released: number[] = [];
  for (let buffer = plan.lastRun.indexOf(run); buffer >= 0; buffer = plan.lastRun.indexOf(run, buffer + 1)) {
    if (!buffers.scratch[buffer] && !plan.kept[buffer]) released.push(buffer);
  }
  const scratch = plan.scratchBuffer[run];
  const working = scratch < 0 ? [] : [`put scratch memory ${placeOf(allocation, scratch)}`];
  const sharing = sharingOf(allocation, plan.kind[run], plan.resultBuffer[run]);
  const joined = (before: string[], after: string[]) => ({
    before: before.join(", and ") || "nothing is allocated",
    after: after.join(", then ") || "nothing is deleted",
  });
  if (problem.rule === "additive" || strategy === "slots")
    return joined([...sharing, ...allocations, ...working], listed("delete", released));
  // Under the overlap rule a result gets its bytes once the run is over, perhaps those of a spent input.
  const spent = released.filter((buffer) => plan.firstRun[buffer] !== run);
  const unread = released.filter((buffer) => plan.firstRun[buffer] === run);
  return joined(
    [...sharing, ...working],
    [...listed("delete", spent), ...allocations, ...listed("delete", unread)],
  );
}

/** For a run's first result, if that gets no buffer of its own. */
function sharingOf(allocation: Allocation, kind: number, buffer: number): string[] {
  if (kind === STORAGE.own) return [];
  if (kind === STORAGE.external) return ["the caller stores the result"];
  return [
    `${kind === STORAGE.view ? "view" : "take over"} the input's buffer ${placeOf(allocation, buffer)}`,
  ];
}

/** For those who cannot see the chart. */
export function describeScene(scene: Scene): string {
  const { blocks, size, lowerBound } = scene.arena;
  if (scene.bySlot)
    return `${formatCount(scene.shown.length, "result")} in ${formatCount(blocks, "slot")}, step by step`;
  const graph = scene.allocation.plan?.model.graph;
  const buffers = formatCount(scene.shown.length, "buffer");
  return `Addresses of ${buffers} over time: arena ${formatMemory(size, graph)}, lower bound ${formatMemory(lowerBound, graph)}`;
}

/** A budget that leaves room for the same share of waste, as `remat allocate` suggests. */
export const tighterBudget = (peak: number, budget: number, arena: number) =>
  Math.min(peak - 1, Math.floor(peak * (budget / arena)));
