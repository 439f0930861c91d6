import type { Graph, PipelineStage } from "remat";
import { formatMemory, formatNumber, formatTime, primes } from "../../model/format";
import type { Pipeline } from "./task";
import { formatCost } from "./words";

/** The exports have them all. */
const MOST_NAMES = 200;

function namesOf(graph: Graph, { ops, plan = ops }: PipelineStage): string {
  const repeats = new Map<number, number>();
  const names = Array.from(plan.subarray(0, MOST_NAMES), (op) => {
    const repeat = repeats.get(op) ?? 0;
    repeats.set(op, repeat + 1);
    return graph.name(op) + primes(repeat);
  });
  return (
    names.join(" ") + (plan.length > MOST_NAMES ? ` and ${formatNumber(plan.length - MOST_NAMES)} more` : "")
  );
}

export function StageTable({ pipeline: { problem, partition } }: { pipeline: Pipeline }) {
  const planned = problem.stageBudget !== undefined;
  const columns: Record<string, (stage: PipelineStage) => string> = {
    Cost: ({ cost }) => formatCost(cost, problem.graph),
    Compute: ({ compute }) => formatTime(compute, problem.graph),
    ...(planned && {
      Recompute: ({ recompute }) => formatTime(recompute, problem.graph),
      Peak: ({ peak = 0 }) => formatMemory(peak, problem.graph),
    }),
    Received: ({ received }) => formatMemory(received, problem.graph),
    Sent: ({ sent }) => formatMemory(sent, problem.graph),
  };
  return (
    <div class="stage-table">
      <table aria-label="Stages">
        <thead>
          <tr>
            {["Stage", ...Object.keys(columns), planned ? "Plan" : "Operators"].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {partition.stages.map((stage, index) => (
            <tr key={stage.ops[0]}>
              <td>
                {stage.cost === partition.bottleneck && <span class="slowest">bottleneck </span>}
                {index + 1}
              </td>
              {Object.entries(columns).map(([heading, cell]) => (
                <td key={heading}>{cell(stage)}</td>
              ))}
              <td>
                <details>
                  <summary>{formatNumber((stage.plan ?? stage.ops).length)}</summary>
                  <span class="name">{namesOf(problem.graph, stage)}</span>
                </details>
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
