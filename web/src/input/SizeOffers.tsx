import type { Origin } from "remat";
import { useWorkbench } from "../state/context";
import type { Settings } from "../state/snapshot";

/** The ways on from a graph that cannot be read for want of sizes. */
export function SizeOffers({ origin }: { origin: Origin }) {
  const { inputs } = useWorkbench();
  const settings = inputs.settings.value;
  const offer = (label: string, change: Partial<Settings>) => (
    <button key={label} type="button" class="button" onClick={() => inputs.change(change)}>
      {label}
    </button>
  );
  const keys = origin.numericKeys.filter(
    (key) => key !== settings["size-key"] && key !== settings["time-key"],
  );
  return (
    <>
      {keys.map((key) => offer(`Sizes are “${key}”`, { "size-key": key }))}
      {offer("Missing sizes are 0", { "default-size": "0" })}
      {offer("Count slots", { "unit-sizes": true })}
    </>
  );
}
