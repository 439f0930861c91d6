import { Notice, Placeholder } from "../../controls/Notice";
import { asSentence, formatCount, formatMemoryDown, formatNumber, messageOf } from "../../model/format";
import { useTask, useWorkbench } from "../../state/context";
import { BandwidthNote } from "./BandwidthNote";
import { Charts } from "./Charts";
import { Controls } from "./Controls";
import { StageGraph } from "./StageGraph";
import { StageTable } from "./StageTable";
import { usePipelineSettings } from "./settings";
import { type Pipeline, pipelineTask } from "./task";
import { formatCost, quality, throughput } from "./words";

export default function PipelineView() {
  const task = useTask(pipelineTask);
  const state = task.state.value;
  const graph = useWorkbench().ground.latest.value?.problem.graph;
  const current = task.value.value;
  // The last answer stays, dimmed, until the next arrives.
  const shown =
    current ??
    (state === "running" && task.latest.value?.problem.graph === graph ? task.latest.value : undefined);
  const found = shown?.partition.stages.length ? shown : undefined;
  return (
    <div
      class="pipeline"
      aria-busy={state === "running"}
      data-stale={shown !== current}
      data-bottleneck={found === current ? found?.partition.bottleneck : undefined}
    >
      <Controls task={task} />
      {graph && <BandwidthNote graph={graph} />}
      {state === "failed" && <Notice tone="error">{asSentence(messageOf(task.error.value))}</Notice>}
      {found && <Result pipeline={found} />}
      {!found && current && state === "done" && <NoFit pipeline={current} />}
      {!found && state === "running" && <Placeholder>Cutting the graph…</Placeholder>}
      {!found && state === "stopped" && <Placeholder>Stopped before any stages were found.</Placeholder>}
      {state === "idle" && <Placeholder>There is no graph to cut.</Placeholder>}
    </div>
  );
}

function Result({ pipeline }: { pipeline: Pipeline }) {
  const [{ showGraph }] = usePipelineSettings();
  const { problem, partition } = pipeline;
  const { items, per } = throughput(partition.bottleneck, problem.graph);
  const figures = [
    ["Bottleneck", formatCost(partition.bottleneck, problem.graph), quality(pipeline)],
    ["Throughput", items, per],
    ["Latency", formatCost(partition.latency, problem.graph), "for one item to pass through"],
    ["Stages used", formatNumber(partition.stages.length), `of ${formatNumber(problem.stages)}`],
  ];
  return (
    <>
      <dl class="figures">
        {figures.map(([label, value, hint]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd class="figure">
              <b>{value}</b>
            </dd>
            <dd class="hint">{hint}</dd>
          </div>
        ))}
      </dl>
      {showGraph ? (
        <StageGraph pipeline={pipeline} />
      ) : (
        <>
          <Charts pipeline={pipeline} />
          <StageTable pipeline={pipeline} />
        </>
      )}
    </>
  );
}

function NoFit({ pipeline: { problem, partition } }: { pipeline: Pipeline }) {
  const { graph, stages, stageBudget } = problem;
  if (stageBudget === undefined || graph.size === 0)
    return <Placeholder>There is no graph to cut.</Placeholder>;
  const lead = partition.status === "infeasible" ? "No partition fits" : "No partition was found that fits";
  return (
    <Notice tone="warning">
      {lead} {formatMemoryDown(stageBudget, problem.graph)} in {formatCount(stages, "stage")}.{" "}
      {partition.tooLarge === undefined ? (
        "More memory per stage, or more stages, may help."
      ) : (
        <>
          <span class="name">{graph.name(partition.tooLarge)}</span> alone needs more than that.
        </>
      )}
    </Notice>
  );
}
