import { Message } from "../app/Shell";
import { Icon } from "../controls/Icon";
import { Notice } from "../controls/Notice";
import { titleOf } from "../library/describe";
import { formatCount } from "../model/format";
import { useWorkbench } from "../state/context";
import { useSession } from "./context";
import { downloadGraph } from "./download";

export function LibraryNotices() {
  const { news } = useSession();
  return (
    <>
      <Unsaved />
      <Message tone="warning" text={news} />
    </>
  );
}

function Unsaved() {
  const workbench = useWorkbench();
  const { library } = useSession();
  const graphs = library.unsaved.value;
  if (graphs.length === 0) return null;
  const downloadAll = () =>
    workbench.attempt("The download failed", async () => {
      for (const graph of graphs) await downloadGraph(library, graph);
    });
  const button = (
    <button type="button" class="button" onClick={downloadAll}>
      <Icon name="download" />
      Download
    </button>
  );
  const isFull = graphs[0].unsaved?.why === "full";
  return (
    <Notice tone="warning" actions={button}>
      <b>Not saved: {isFull ? "this browser's storage is full" : "this browser refuses storage"}.</b>{" "}
      {graphs.length > 1 ? formatCount(graphs.length, "graph") : `“${titleOf(graphs[0])}”`} will be lost when
      this tab is closed or reloaded.{isFull && " Deleting others in My graphs makes room."}
    </Notice>
  );
}
