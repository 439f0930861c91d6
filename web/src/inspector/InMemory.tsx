import { useMemo } from "preact/hooks";
import { formatMemory, formatNumber } from "../model/format";
import { type Holding, holdingsAt } from "../model/liveness";
import type { PlanModel } from "../model/plan-model";
import { RunLink } from "./RunName";

const LISTED = 40;

export function InMemory({ model, event, atPeak }: { model: PlanModel; event: number; atPeak: boolean }) {
  const { largest, count, bytes } = useMemo(() => holdingsAt(model, event, LISTED), [model, event]);
  const restBytes = largest.reduce((rest, holding) => rest - holding.bytes, bytes);
  return (
    <div class="in-memory">
      <h3 class="row">
        {atPeak ? "Live at the peak" : "Live during this step"}{" "}
        <span class="push">{formatMemory(bytes, model.graph)}</span>
      </h3>
      <ol aria-label="Live results, largest first">
        {largest.map((holding) => (
          <li key={JSON.stringify(holding)}>
            <Holder model={model} holding={holding} />
            <span
              class={`bar ${holding.kind}`}
              style={{ width: `${(100 * holding.bytes) / (largest[0].bytes || 1)}%` }}
            />
            <span>{formatMemory(holding.bytes, model.graph)}</span>
          </li>
        ))}
        {count > largest.length && (
          <li class="hint">
            <span>{formatNumber(count - largest.length)} more</span>
            <span />
            <span>{formatMemory(restBytes, model.graph)}</span>
          </li>
        )}
      </ol>
    </div>
  );
}

function Holder({ model, holding }: { model: PlanModel; holding: Holding }) {
  if (holding.kind === "resident") return <span class="holder">Resident</span>;
  if (holding.kind === "scratch") {
    return (
      <span class="holder">
        <RunLink model={model} run={holding.run} />
        <span class="hint"> scratch</span>
      </span>
    );
  }
  const { copies, graph, plan } = model;
  const { copy } = holding;
  const run = copies.run[copy];
  return (
    <span class="holder" title={[model.scope(run), copies.shape(copy)].join(" ").trim() || undefined}>
      <RunLink model={model} copy={copy} />
      <span class="hint truncate"> {copies.shape(copy) || `#${graph.ids[plan.ops[run]]}`}</span>
    </span>
  );
}
