import type { Knee } from "remat";
import { type MemoryScale, roundBudget } from "./format";

/** The knee, unless the page rounds the least budget up so far that it gets the knee's plan anyway. */
export function distinctKnee(least: number, knee: Knee | undefined, scale: MemoryScale): Knee | undefined {
  return knee && knee.budget > roundBudget(least, scale) ? knee : undefined;
}
