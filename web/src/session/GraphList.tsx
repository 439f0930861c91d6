import { useRef, useState } from "preact/hooks";
import { FileButton } from "../controls/FileButton";
import { Icon } from "../controls/Icon";
import { Notice } from "../controls/Notice";
import { distinctTitles } from "../library/describe";
import type { Graph } from "../library/library";
import { messageOf } from "../model/format";
import { useWorkbench } from "../state/context";
import { useSession } from "./context";
import { downloadGraph } from "./download";
import { addAll, saveAll } from "./files";
import { GraphRow } from "./GraphRow";

export interface Change {
  said: string;
  undo: () => void;
}

interface ListProps {
  close: () => void;
  changes: Change[];
  setChanges: (change: (old: Change[]) => Change[]) => void;
}

export default function GraphList({ close, changes, setChanges }: ListProps) {
  const { inputs } = useWorkbench();
  const session = useSession();
  const { library } = session;
  const [failure, setFailure] = useState<string>();
  const [added, setAdded] = useState<string>();
  const graphs = library.graphs.value;
  const titles = distinctTitles(graphs);
  const titleOf = ({ id }: Graph) => titles.get(id) ?? "";
  const last = changes.at(-1);

  const attempt = async (failed: string, action: () => unknown) => {
    setFailure(undefined);
    setAdded(undefined);
    try {
      await action();
    } catch (error) {
      setFailure(`${failed}: ${messageOf(error)}`);
    }
  };
  const note = (said: string, undo: () => void) => setChanges((old) => [...old, { said, undo }]);
  // The second half of a double click on Delete lands on whatever has moved into that place.
  const hasJustDeleted = useRef(false);
  const passOverSecondClick = (event: MouseEvent) => {
    if (event.detail < 2) hasJustDeleted.current = false;
    else if (hasJustDeleted.current) event.stopPropagation();
  };
  const openAll = (file: File) =>
    attempt(`${file.name} could not be opened`, async () => {
      const said = await addAll(library, file);
      if (!said) throw new Error("it is not a file that Save all made.");
      setAdded(said);
    });
  const actionsFor = (graph: Graph) => ({
    open() {
      close();
      void session.openGraph(graph.id);
    },
    rename: (name: string) =>
      attempt("The new name could not be saved", () => {
        library.rename(graph.id, name);
        note(`Renamed “${titleOf(graph)}”.`, () => library.rename(graph.id, graph.name));
      }),
    download: () => attempt("The download failed", () => downloadGraph(library, graph)),
    async remove() {
      hasJustDeleted.current = true;
      note(`Deleted “${titleOf(graph)}”.`, await session.deleteGraph(graph.id));
    },
  });
  const undo = () =>
    attempt("That could not be undone", () => {
      last?.undo();
      setChanges((old) => old.slice(0, -1));
    });
  const write = () => {
    close();
    inputs.replace("");
  };

  return (
    <div class="my-graphs" onClickCapture={passOverSecondClick}>
      <p class="hint">
        What you type, paste or open is kept here with its settings and its plan, in this browser only.
        Editing an example, a file or a link makes a copy.
        {!library.isPersistent.value &&
          " The browser may clear them, as Safari does after a week without a visit, so save what matters."}
      </p>
      <div class="row library-actions">
        <button
          type="button"
          class="button"
          disabled={graphs.length === 0}
          onClick={() => attempt("Not everything was saved", () => saveAll(library))}
        >
          <Icon name="download" />
          Save all
        </button>
        <FileButton label="Add from a file" onFile={openAll} />
        <button type="button" class="button push" onClick={write}>
          <Icon name="plus" />
          New graph
        </button>
      </div>
      {failure && <Notice tone="error">{failure}</Notice>}
      {added && <Notice tone="good">{added}</Notice>}
      {last && (
        <Notice
          tone="good"
          actions={
            <button type="button" class="button" onClick={undo}>
              Undo
            </button>
          }
        >
          {last.said}
        </Notice>
      )}
      {graphs.length === 0 ? (
        <p class="placeholder">Nothing yet.</p>
      ) : (
        <ul aria-label="My graphs">
          {graphs.map((graph) => (
            <GraphRow
              key={graph.id}
              graph={graph}
              title={titleOf(graph)}
              isOpen={graph.id === session.graphId.value}
              {...actionsFor(graph)}
            />
          ))}
        </ul>
      )}
    </div>
  );
}
