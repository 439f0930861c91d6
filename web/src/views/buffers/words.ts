import { range, STORAGE } from "../../model/copies";
import { formatCount, formatMemory, formatNumber, someOf } from "../../model/format";
import type { Scene } from "./scene";
import type { Allocation } from "./tasks";

/** Writes "in slot 2", "in block 3 at 4,096" or "at 4,096". */
export function placeOf({ strategy, buffers, layout }: Allocation, buffer: number): string {
  const device = layout.arenas.length > 1 ? ` on device ${buffers.device[buffer]}` : "";
  const block = formatNumber(layout.blocks?.[buffer] ?? 0);
  if (strategy === "slots" && !buffers.scratch[buffer]) return `in slot ${block}${device}`;
  return `${strategy === "pool" ? `in block ${block} ` : ""}at ${formatNumber(layout.offsets[buffer])}${device}`;
}

/** Names the values of `BufferActions.verb`. */
const VERB = { store: 0, scratch: 1, release: 2 } as const;

/** These open the phrase for a stored copy, in the order of `STORAGE`. */
const STORING = ["allocate", "take over the input's buffer", "view the input's buffer"];

/** Puts into words what the core says that a runtime does before and after the step. */
export function stepChanges(
  allocation: Allocation,
  run: number,
): { before: string; after: string } | undefined {
  const { plan } = allocation;
  if (!plan) return;
  const { begin, verb, after, subject } = plan.actions;
  const named = (buffer: number) =>
    `${plan.model.copies.label(plan.firstCopy[buffer])} ${placeOf(allocation, buffer)}`;

  const phraseOf = (action: number): [opening: string, object?: string] => {
    const index = subject[action];
    if (verb[action] === VERB.scratch) return ["put scratch memory", placeOf(allocation, index)];
    if (verb[action] === VERB.release) return ["delete", named(index)];
    const [kind, buffer] = [plan.copyKind[index], plan.copyBuffer[index]];
    if (kind === STORAGE.external) return ["the caller stores the result"];
    return [STORING[kind], kind === STORAGE.own ? named(buffer) : placeOf(allocation, buffer)];
  };

  /** Neighbouring actions that open alike share one clause. */
  const clauses = (isAfter: number) => {
    const groups: { opening: string; objects: string[] }[] = [];
    for (const action of range(begin[run], begin[run + 1])) {
      if (after[action] !== isAfter) continue;
      const [opening, object] = phraseOf(action);
      if (groups.at(-1)?.opening !== opening) groups.push({ opening, objects: [] });
      if (object) groups.at(-1)?.objects.push(object);
    }
    return groups.map(({ opening, objects }) => `${opening} ${someOf(objects, String)}`.trim());
  };
  return {
    before: clauses(0).join(", and ") || "nothing is allocated",
    after: clauses(1).join(", then ") || "nothing is deleted",
  };
}

/** Describes the chart for those who cannot see it. */
export function describeScene(scene: Scene): string {
  const { blocks, size, lowerBound } = scene.arena;
  if (scene.bySlot)
    return `${formatCount(scene.shown.length, "result")} in ${formatCount(blocks, "slot")}, step by step`;
  const graph = scene.allocation.plan?.model.graph;
  const buffers = formatCount(scene.shown.length, "buffer");
  return `Addresses of ${buffers} over time: arena ${formatMemory(size, graph)}, lower bound ${formatMemory(lowerBound, graph)}`;
}

/** Returns a budget that leaves room for the same share of waste, as `remat allocate` suggests. */
export const tighterBudget = (peak: number, budget: number, arena: number) =>
  Math.min(peak - 1, Math.floor(peak * (budget / arena)));
