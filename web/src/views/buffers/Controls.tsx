import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { Select } from "../../controls/Field";
import { FileButton } from "../../controls/FileButton";
import { Icon } from "../../controls/Icon";
import { IntegerInput } from "../../controls/NumberInput";
import { TaskProgress } from "../../controls/TaskProgress";
import { download, fileStem } from "../../export/download";
import { useWorkbench } from "../../state/context";
import type { Task } from "../../state/task";
import { MAX_ALIGNMENT, RANGES, useBufferSettings } from "./settings";
import type { Allocation } from "./tasks";

interface ControlsProps {
  /** The chosen strategy's. */
  allocation?: Allocation;
  search: Task<Allocation>;
}

export function Controls({ allocation, search }: ControlsProps) {
  const workbench = useWorkbench();
  const { remat, inputs } = workbench;
  const [settings, change] = useBufferSettings();
  const devices = allocation?.layout.arenas.map(({ device }) => String(device)) ?? [];

  const open = (file: File) =>
    workbench.attempt(`${file.name} could not be opened`, async () => {
      const table = await remat.decode(new Uint8Array(await file.arrayBuffer()));
      if (!table) throw new Error(table === "" ? "it is empty." : "it is not text.");
      change({ table, tableName: file.name });
    });
  const save = ({ buffers, layout, strategy, plan }: Allocation) =>
    workbench.attempt("The layout could not be saved", async () => {
      const stem = fileStem(plan ? (inputs.source.value?.name ?? "") : settings.tableName);
      const text = await remat.writeBuffers(buffers, layout.offsets);
      download(`${stem}-${strategy}.csv`, new Blob([text], { type: "text/csv" }));
    });

  return (
    <div class="buffer-controls">
      <Labelled label="Alignment">
        {(id) => (
          <IntegerInput
            id={id}
            value={settings.alignment}
            min={1}
            max={MAX_ALIGNMENT}
            onChange={(alignment) => change({ alignment })}
          />
        )}
      </Labelled>
      <Labelled label="Pool range">
        {(id) => (
          <Select id={id} options={RANGES} value={settings.range} onChange={(range) => change({ range })} />
        )}
      </Labelled>
      {devices.length > 1 && (
        <Labelled label="Device">
          {(id) => (
            <Select
              id={id}
              options={Object.fromEntries(devices.map((device) => [device, device]))}
              value={devices.includes(String(settings.device)) ? String(settings.device) : devices[0]}
              onChange={(device) => change({ device: Number(device) })}
            />
          )}
        </Labelled>
      )}
      <div class="buffer-actions">
        <FileButton label="Open a buffer CSV" onFile={open} />
        <button
          type="button"
          class="button"
          disabled={!allocation || (allocation.plan !== undefined && workbench.isStale.value)}
          onClick={() => allocation && save(allocation)}
        >
          <Icon name="download" />
          Save offsets
        </button>
        <SearchStatus search={search} />
      </div>
    </div>
  );
}

function Labelled({ label, children }: { label: string; children: (id: string) => ComponentChildren }) {
  const id = useId();
  return (
    <div class="labelled">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

function SearchStatus({ search }: { search: Task<Allocation> }) {
  const state = search.state.value;
  if (state === "stopped" || state === "failed") {
    return (
      <button type="button" class="button" onClick={search.retry}>
        Pack again
      </button>
    );
  }
  return state === "running" ? <TaskProgress task={search} activity="packing" /> : null;
}
