import { useState } from "preact/hooks";
import type { Origin, ReadResult } from "remat";
import { Check } from "../controls/Check";
import { Field, Select } from "../controls/Field";
import { Notice } from "../controls/Notice";
import { useWorkbench } from "../state/context";
import { readDims } from "../state/dims";
import { hasEdges, isModel, READING_LABELS } from "../state/problem-tasks";
import { askedDims } from "./AskForDims";
import { DimField } from "./DimField";

/** What another tool's file leaves open. */
export default function ReadingOptions() {
  const read = useWorkbench().reading.latest.value;
  if (!read || read.origin?.isPlan) return null;
  return (
    <section class="reading-options" aria-label="How to read the file">
      {read.origin && isModel(read) ? <ModelOptions origin={read.origin} /> : <TextOptions read={read} />}
    </section>
  );
}

function ModelOptions({ origin }: { origin: Origin }) {
  const workbench = useWorkbench();
  const { inputs } = workbench;
  const { dims, training } = inputs.settings.value;
  // A link may give a name that the model does not have, which must be there to be cleared.
  const names = new Set([...origin.freeDims, ...Object.keys(readDims(dims) ?? {})]);
  const asked = workbench.keep(askedDims).value;
  // A field that the user has just emptied stays, though the result then asks for it too.
  const [focused, setFocused] = useState<string>();
  return (
    <>
      {[...names]
        .filter((name) => name === focused || !asked.includes(name))
        .map((name) => (
          <div key={name} onFocusIn={() => setFocused(name)} onFocusOut={() => setFocused(undefined)}>
            <DimField name={name} />
          </div>
        ))}
      <Check
        label={READING_LABELS.training}
        checked={training}
        onChange={(training) => inputs.change({ training })}
      />
    </>
  );
}

/** A control stays for as long as its setting is in use, so that it can be undone. */
function TextOptions({ read }: { read: ReadResult }) {
  const { origin } = read;
  const { inputs } = useWorkbench();
  const settings = inputs.settings.value;
  if (origin?.wasLenient) return <LenientNotice />;
  const choice = (setting: "size-key" | "time-key" | "sizes-from", offered: string[] = []) => {
    const keys = [...offered, settings[setting]].filter(Boolean);
    const options = { "": "The default", ...Object.fromEntries(keys.map((key) => [key, key])) };
    return (
      keys.length > 0 && (
        <Field label={READING_LABELS[setting]}>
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
  const standIn = (setting: "default-size" | "default-time", isNeeded = false) =>
    (isNeeded || settings[setting] !== "") && (
      <Field label={READING_LABELS[setting]}>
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
  const flag = (setting: "unit-sizes" | "reverse-edges", isOffered = false) =>
    (isOffered || settings[setting]) && (
      <Check
        label={READING_LABELS[setting]}
        checked={settings[setting]}
        onChange={(checked) => inputs.change({ [setting]: checked })}
      />
    );
  return (
    <>
      {choice("size-key", origin?.numericKeys)}
      {choice("time-key", origin?.numericKeys)}
      {choice("sizes-from", origin?.hasBothSizes ? ["nodes", "edges"] : [])}
      {standIn("default-size", origin?.lacksSizes && !settings["unit-sizes"])}
      {standIn("default-time", origin?.lacksTimes)}
      {flag("unit-sizes", origin?.lacksSizes)}
      {flag("reverse-edges", hasEdges(read))}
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
