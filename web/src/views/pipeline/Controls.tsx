import { batch } from "@preact/signals";
import type { PartitionFormat } from "remat";
import { Field } from "../../controls/Field";
import { Menu } from "../../controls/Menu";
import { IntegerInput } from "../../controls/NumberInput";
import { Segmented } from "../../controls/Segmented";
import { TaskProgress } from "../../controls/TaskProgress";
import { download, fileStem } from "../../export/download";
import { countsSlots } from "../../model/format";
import { useWorkbench } from "../../state/context";
import type { Task } from "../../state/task";
import { MAX_STAGES, usePipelineSettings } from "./settings";
import { type Pipeline, SettingError, storeResult } from "./task";

const FILES: { format: PartitionFormat; label: string; ending: string; type: string }[] = [
  { format: "text", label: "Stages as text", ending: ".txt", type: "text/plain" },
  { format: "csv", label: "Stages as CSV", ending: ".csv", type: "text/csv" },
  { format: "json", label: "Stages as JSON", ending: ".json", type: "application/json" },
  { format: "dot", label: "Stages for Graphviz", ending: ".dot", type: "text/vnd.graphviz" },
];

export function Controls({ task }: { task: Task<Pipeline> }) {
  const [settings, change] = usePipelineSettings();
  const error = task.error.value;
  const graph = useWorkbench().graph.value;
  const inSlots = countsSlots(graph);
  const rate = graph?.timeUnit
    ? `Such as ${inSlots ? "2 slots/ms" : "25 GB/s"}`
    : `${inSlots ? "Slots" : "Bytes"} in a time unit`;
  const textField = (setting: SettingError["setting"], label: string, placeholder: string, hint: string) => (
    <Field label={label} hint={hint}>
      {(attributes) => (
        <input
          {...attributes}
          type="text"
          spellcheck={false}
          placeholder={placeholder}
          value={settings[setting]}
          aria-invalid={error instanceof SettingError && error.setting === setting}
          onInput={(event) => change({ [setting]: event.currentTarget.value })}
        />
      )}
    </Field>
  );
  return (
    <div class="pipeline-controls">
      <Field label="Stages" hint="One for each device">
        {(attributes) => (
          <IntegerInput
            {...attributes}
            value={settings.stages}
            min={1}
            max={MAX_STAGES}
            onChange={(stages) => change({ stages })}
          />
        )}
      </Field>
      {textField("bandwidth", "Bandwidth", "free transfers", rate)}
      {textField(
        "stageBudget",
        "Memory per stage",
        "unlimited",
        `Such as ${inSlots ? "4 slots" : "2 GB"} or 25%`,
      )}
      <div class="pipeline-actions">
        <SearchStatus task={task} />
        <Segmented
          label="Show"
          options={{ costs: "Costs", graph: "Graph by stage" }}
          value={settings.showGraph ? "graph" : "costs"}
          onChange={(value) => change({ showGraph: value === "graph" })}
        />
        <SaveMenu pipeline={task.value.value} />
      </div>
    </div>
  );
}

function SearchStatus({ task }: { task: Task<Pipeline> }) {
  const workbench = useWorkbench();
  const state = task.state.value;
  if (state === "running") return <TaskProgress task={task} activity="cutting" />;
  const searched = state === "done" && task.value.value?.question !== undefined;
  if (searched || state === "idle" || task.error.value instanceof SettingError) return null;
  const again = () =>
    batch(() => {
      storeResult(workbench, "");
      task.retry();
    });
  return (
    <button type="button" class="button" onClick={again}>
      Cut again
    </button>
  );
}

function SaveMenu({ pipeline }: { pipeline?: Pipeline }) {
  const workbench = useWorkbench();
  const { remat, inputs } = workbench;
  const itemsFor = ({ problem, partition }: Pipeline) =>
    FILES.map(({ format, label, ending, type }) => ({
      label,
      detail: ending,
      run: () =>
        workbench.attempt("The stages could not be saved", async () => {
          const text = await remat.reportPartition(problem, partition, format);
          download(
            `${fileStem(inputs.source.value?.name ?? "")}-stages${ending}`,
            new Blob([text], { type }),
          );
        }),
    }));
  return (
    <Menu
      label="Save stages"
      icon="download"
      disabled={!pipeline?.partition.stages.length}
      items={() => (pipeline ? itemsFor(pipeline) : [])}
    />
  );
}
