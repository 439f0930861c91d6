import { useId } from "preact/hooks";
import { Select } from "../controls/Field";
import { useWorkbench } from "../state/context";
import { INPUT_FORMATS } from "../state/snapshot";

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
