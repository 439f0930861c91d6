import { useRef } from "preact/hooks";
import { Diagnostics } from "../input/Diagnostics";
import type { EditorHandle } from "../input/Editor";
import { PlainEditor } from "../input/PlainEditor";
import { useWorkbench } from "../state/context";
import { EDITOR_LIMIT } from "../state/inputs";
import type { Edit } from "../state/workbench";

/** The graph for editing. The full editor would be a fifth of an embed's download. */
export function GraphText() {
  const workbench = useWorkbench();
  const { inputs, reading } = workbench;
  const editor = useRef<EditorHandle>(null);
  const content = inputs.source.value?.content;
  const text = typeof content === "string" ? content : reading.value.value?.text;
  const { diagnostics = [] } = reading.latest.value ?? {};
  // The author's rules hold for any graph, since the reader cannot see or change them.
  const onInput = (text: string, edit: Edit) =>
    workbench.edit(text, edit, { ...inputs.settings.value, budget: null });
  return (
    <section class="embed-graph" aria-label="Graph">
      {text !== undefined && text.length <= EDITOR_LIMIT ? (
        <PlainEditor text={text} onInput={onInput} handle={editor} onApproach={() => {}} />
      ) : (
        <p class="hint">
          {reading.state.value === "running" ? "Reading…" : "This graph cannot be edited here."}
        </p>
      )}
      <Diagnostics
        label="Problems in the graph"
        diagnostics={diagnostics}
        goTo={(place) => editor.current?.goTo(place)}
      />
    </section>
  );
}
