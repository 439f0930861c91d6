import { useId } from "preact/hooks";
import type { Origin, ReadResult } from "remat";
import { Check } from "../controls/Check";
import { Field, Select } from "../controls/Field";
import { Notice } from "../controls/Notice";
import { IntegerInput } from "../controls/NumberInput";
import { useWorkbench } from "../state/context";
import { readDims, writeDims } from "../state/dims";
import { isModel } from "../state/problem-tasks";
import { INPUT_FORMATS } from "../state/snapshot";

const LARGEST_DIMENSION = 2 ** 31 - 1;

const WITH_EDGES: unknown[] = ["dot", "node-link", "mermaid", "edge-list"];

/** What another tool's file leaves open. */
export function ReadingOptions() {
  const read = useWorkbench().reading.latest.value;
  if (!read) return null;
  return (
    <section class="reading-options" aria-label="How to read the file">
      {read.origin && isModel(read) ? <ModelOptions origin={read.origin} /> : <TextOptions read={read} />}
    </section>
  );
}

/** Shows what the file was taken for, and lets the user say otherwise. */
export function FormatChoice() {
  const { inputs, reading } = useWorkbench();
  const id = useId();
  const chosen = inputs.settings.value["input-format"];
  const found = reading.latest.value?.inputFormat;
  const automatic = found && !chosen ? `${INPUT_FORMATS[found]} (detected)` : "Detect the format";
  return (
    <label class="row format-choice hint" for={id}>
      Read as
      <Select
        id={id}
        options={{ "": automatic, ...INPUT_FORMATS }}
        value={chosen}
        onChange={(format) => inputs.change({ "input-format": format })}
      />
    </label>
  );
}

function ModelOptions({ origin }: { origin: Origin }) {
  const { inputs } = useWorkbench();
  const { dims: text, training } = inputs.settings.value;
  const dims = new Map(Object.entries(readDims(text) ?? {}));
  const change = (name: string, size?: number) => {
    if (size === undefined) dims.delete(name);
    else dims.set(name, size);
    inputs.typeSettings({ dims: writeDims(Object.fromEntries(dims)) });
  };
  // A link may give a name that the model does not have, which must be there to be cleared.
  const names = new Set([...origin.freeDims, ...dims.keys()]);
  return (
    <>
      {[...names].map((name) => (
        <Field key={name} label={name}>
          {(attributes) => (
            <IntegerInput
              {...attributes}
              min={0}
              max={LARGEST_DIMENSION}
              placeholder="Size of this dimension"
              value={dims.get(name) ?? null}
              onChange={(size) => change(name, size)}
              onClear={() => change(name)}
            />
          )}
        </Field>
      ))}
      <Check
        label="Plan a training step"
        checked={training}
        onChange={(training) => inputs.change({ training })}
      />
    </>
  );
}

/** A control stays for as long as its setting is in use, so that it can be undone. */
function TextOptions({ read: { origin, inputFormat } }: { read: ReadResult }) {
  const { inputs } = useWorkbench();
  const settings = inputs.settings.value;
  if (origin?.wasLenient) return <LenientNotice />;
  const choice = (label: string, setting: "size-key" | "time-key" | "sizes-from", offered: string[] = []) => {
    const keys = [...offered, settings[setting]].filter(Boolean);
    const options = { "": "The default", ...Object.fromEntries(keys.map((key) => [key, key])) };
    return (
      keys.length > 0 && (
        <Field label={label}>
          {(attributes) => (
            <Select<string>
              {...attributes}
              options={options}
              value={settings[setting]}
              onChange={(key) => inputs.change({ [setting]: key })}
            />
          )}
        </Field>
      )
    );
  };
  const standIn = (label: string, setting: "default-size" | "default-time", isNeeded = false) =>
    (isNeeded || settings[setting] !== "") && (
      <Field label={label}>
        {(attributes) => (
          <input
            {...attributes}
            type="text"
            spellcheck={false}
            placeholder={setting === "default-size" ? "Such as 4 KiB" : "Such as 0"}
            value={settings[setting]}
            onInput={(event) => inputs.typeSettings({ [setting]: event.currentTarget.value })}
          />
        )}
      </Field>
    );
  const flag = (label: string, setting: "unit-sizes" | "reverse-edges", isOffered = false) =>
    (isOffered || settings[setting]) && (
      <Check
        label={label}
        checked={settings[setting]}
        onChange={(checked) => inputs.change({ [setting]: checked })}
      />
    );
  return (
    <>
      {choice("Sizes from", "size-key", origin?.numericKeys)}
      {choice("Times from", "time-key", origin?.numericKeys)}
      {choice("Use the sizes on", "sizes-from", origin?.hasBothSizes ? ["nodes", "edges"] : [])}
      {standIn("A missing size is", "default-size", origin?.lacksSizes && !settings["unit-sizes"])}
      {standIn("A missing time is", "default-time", origin?.lacksTimes)}
      {flag("Count slots, not bytes", "unit-sizes")}
      {flag("a → b means that a depends on b", "reverse-edges", WITH_EDGES.includes(inputFormat))}
    </>
  );
}

function LenientNotice() {
  const { inputs } = useWorkbench();
  const readAnew = (
    <button type="button" class="button" onClick={() => inputs.change({ lenient: false })}>
      Read it as today
    </button>
  );
  return (
    <Notice tone="warning" actions={readAnew}>
      This is shown as an earlier release saved it. That release took missing sizes for 1 byte, and passed
      over some keys.
    </Notice>
  );
}
