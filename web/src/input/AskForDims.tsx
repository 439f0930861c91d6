import { signal } from "@preact/signals";
import { useLayoutEffect, useState } from "preact/hooks";
import { Notice } from "../controls/Notice";
import { asSentence } from "../model/format";
import { useWorkbench } from "../state/context";
import { DimField } from "./DimField";

/** The dimensions whose fields are in the question, and so not beside the graph. Reach it with `Workbench.keep`. */
export const askedDims = () => signal<readonly string[]>([]);

/** Stands in for the plan of a model that leaves sizes open, as most do their batch. */
export function AskForDims() {
  const workbench = useWorkbench();
  const asked = workbench.keep(askedDims);
  const { origin, diagnostics } = workbench.reading.latest.value ?? {};
  const missing = origin?.missingDims;
  // The first digit already gives a plan, and the field must stay for the second.
  const [hasFocus, setHasFocus] = useState(false);
  useLayoutEffect(() => {
    const staying = origin && (missing || hasFocus) ? asked.peek() : [];
    asked.value = [...new Set([...staying, ...(missing ?? [])])];
  }, [origin, hasFocus]);
  if (asked.value.length === 0) return null;
  return (
    <Notice tone="question">
      <fieldset
        class="ask-for-dims"
        onFocusIn={() => setHasFocus(true)}
        // Later, so that the click that takes the focus away lands where it was aimed.
        onFocusOut={({ currentTarget }) =>
          setTimeout(() => setHasFocus(currentTarget.matches(":focus-within")), 300)
        }
      >
        <legend>
          <b>This model needs {asked.value.length > 1 ? "sizes" : "a size"}.</b>{" "}
          {missing && asSentence(diagnostics?.[0]?.message ?? "")}
        </legend>
        {asked.value.map((name) => (
          <DimField key={name} name={name} />
        ))}
      </fieldset>
    </Notice>
  );
}
