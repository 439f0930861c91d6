import { useId } from "preact/hooks";
import type { Strategy } from "remat";
import { formatCount, formatMemory, formatPercent, type MemoryScale } from "../../model/format";
import { STRATEGIES } from "./settings";
import type { Allocation, AllocationTasks } from "./tasks";

interface StrategiesProps {
  tasks: AllocationTasks;
  chosen: Strategy;
  choose: (strategy: Strategy) => void;
  /** An arena above this is marked. */
  budget?: number;
}

/** The three strategies side by side, which is also how one is chosen. */
export function Strategies({ tasks, chosen, choose, budget = Number.POSITIVE_INFINITY }: StrategiesProps) {
  const group = useId();
  return (
    <table class="strategies" aria-label="Strategies">
      <thead>
        <tr>
          <th>Strategy</th>
          <th>Arena</th>
          <th>Lower bound</th>
          <th>Waste</th>
        </tr>
      </thead>
      <tbody>
        {(Object.keys(STRATEGIES) as Strategy[]).map((strategy) => {
          const allocation = tasks[strategy].value.value;
          const layout = allocation?.layout;
          const graph = allocation?.plan?.model.graph;
          return (
            <tr key={strategy} aria-current={strategy === chosen} data-arena={layout?.arena}>
              <th scope="row">
                <label>
                  <input
                    type="radio"
                    name={group}
                    checked={strategy === chosen}
                    onChange={() => choose(strategy)}
                  />
                  {STRATEGIES[strategy]}
                </label>{" "}
                <span class="hint">{allocation && remark(allocation)}</span>
              </th>
              <td class={layout && layout.arena > budget ? "over" : undefined}>
                {layout ? formatMemory(layout.arena, graph) : "–"}
                {layout && layout.arena > budget && <span class="visually-hidden">, over the budget</span>}
              </td>
              <td>{layout ? formatMemory(layout.lowerBound, graph) : "–"}</td>
              <td>{layout ? waste(layout.arena - layout.lowerBound, layout.lowerBound, graph) : "–"}</td>
            </tr>
          );
        })}
      </tbody>
    </table>
  );
}

function remark({ strategy, layout: { arenas, range } }: Allocation): string {
  const blocks = arenas.reduce((sum, arena) => sum + arena.blocks, 0);
  if (strategy === "slots") return formatCount(blocks, "slot");
  if (strategy === "pool") return `${formatCount(blocks, "block")}, range ${range}`;
  return arenas.every((arena) => arena.size === arena.provedBound) ? "least possible" : "best found";
}

const waste = (bytes: number, bound: number, graph: MemoryScale) =>
  bytes === 0
    ? "None"
    : `${formatMemory(bytes, graph)}${bound > 0 ? ` (${formatPercent(bytes / bound)})` : ""}`;
