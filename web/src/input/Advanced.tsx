import { type ControlAttributes, Field, Select } from "../controls/Field";
import { IntegerInput, NumberInput } from "../controls/NumberInput";
import { settingsAsParameters } from "../share/parameters";
import { useWorkbench } from "../state/context";
import { MAX_SEED, PLAIN_READING } from "../state/snapshot";
import { Diagnostics } from "./Diagnostics";

const SECONDS_IN_A_DAY = 86_400;

function Limit({ setting, ...rest }: ControlAttributes & { setting: "gap" | "time-limit"; max: number }) {
  const { inputs } = useWorkbench();
  const change = (value: number | null) => inputs.typeSettings({ [setting]: value });
  const value = inputs.settings.value[setting];
  return (
    <NumberInput
      {...rest}
      min={0}
      placeholder="None"
      value={value}
      onChange={change}
      onClear={() => change(null)}
    />
  );
}

export function Advanced() {
  const { inputs, reading, setup } = useWorkbench();
  const settings = inputs.settings.value;
  const file = reading.latest.value?.file;
  const fromText = (value?: string) => `As in the text${value ? ` (${value})` : ""}`;
  const { budget, lanes, marks, lenient, ...folded } = settingsAsParameters({
    ...settings,
    ...PLAIN_READING,
  });
  const changed = Object.entries(folded).map((setting) => setting.join(" "));
  // What is said of the graph alone is said again with the budget, and stands under the editor.
  const { ground, diagnostics = [] } = setup.latest.value ?? {};
  const warnings = ground?.diagnostics.filter(
    (own) => !diagnostics.some(({ message }) => message === own.message),
  );
  return (
    <div class="advanced-settings">
      <details class="advanced">
        <summary>
          <span>Advanced</span> <span class="hint">{changed.join(" · ")}</span>
        </summary>
        <Field
          label="Rule"
          hint="Additive counts a result while its operator runs; overlap only once that ends."
        >
          {(attributes) => (
            <Select
              {...attributes}
              options={{ text: fromText(file?.rule), additive: "Additive", overlap: "Overlap" }}
              value={settings.rule ?? "text"}
              onChange={(rule) => inputs.change({ rule: rule === "text" ? null : rule })}
            />
          )}
        </Field>
        <Field label="Require" hint="Run only what the output depends on, or every operator.">
          {(attributes) => (
            <Select
              {...attributes}
              options={{ text: fromText(file?.require), output: "The output", all: "All operators" }}
              value={settings.require ?? "text"}
              onChange={(require) => inputs.change({ require: require === "text" ? null : require })}
            />
          )}
        </Field>
        <Field label="Effort" hint="More effort takes longer and may find a faster plan.">
          {(attributes) => (
            <Select
              {...attributes}
              options={{ quick: "Quick", normal: "Normal", thorough: "Thorough" }}
              value={settings.effort}
              onChange={(effort) => inputs.change({ effort })}
            />
          )}
        </Field>
        <Field label="Gap" hint="Stop once the plan is within this many percent of the lower bound.">
          {(attributes) => <Limit {...attributes} setting="gap" max={100} />}
        </Field>
        <Field label="Time limit" hint="Stop after this many seconds. The plan then depends on the machine.">
          {(attributes) => <Limit {...attributes} setting="time-limit" max={SECONDS_IN_A_DAY} />}
        </Field>
        <Field label="Seed" hint="The same seed gives the same plan on every machine.">
          {(attributes) => (
            <IntegerInput
              {...attributes}
              min={0}
              max={MAX_SEED}
              value={settings.seed}
              onChange={(seed) => inputs.typeSettings({ seed })}
            />
          )}
        </Field>
        <Field
          label="Once"
          hint="Names that are never recomputed, with commas between; * and ? are wildcards."
        >
          {(attributes) => (
            <input
              {...attributes}
              type="text"
              spellcheck={false}
              placeholder="Dropout*, Random*"
              value={settings.once}
              onInput={(event) => inputs.typeSettings({ once: event.currentTarget.value })}
            />
          )}
        </Field>
      </details>
      <div role="status">
        {marks && (
          <p class="hint">
            As when this link was made, views and in-place results save memory only in Buffers.{" "}
            <button type="button" class="link" onClick={() => inputs.change({ marks: null })}>
              Count them everywhere
            </button>
          </p>
        )}
        <Diagnostics label="Problems in the settings" diagnostics={(file && warnings) ?? []} />
      </div>
    </div>
  );
}
