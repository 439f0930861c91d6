import type { Remat } from "remat";
import { someOf } from "../model/format";
import { EDITOR_LIMIT } from "../state/inputs";
import type { Workbench } from "../state/workbench";
import { awaitGraph } from "./await-graph";
import { hashOf } from "./hash";
import { isSavedFile } from "./saved-file";

/** Of a large file, only what the core needs is loaded: no model's weights, and nothing that it would refuse. */
async function contentOf(remat: Remat, file: File, signal: AbortSignal): Promise<Uint8Array> {
  if (file.size <= EDITOR_LIMIT) return new Uint8Array(await file.arrayBuffer());
  const { bytes, diagnostics } = await remat.load(file, { signal });
  if (!bytes) throw new Error(`${diagnostics[0].message}.`);
  return bytes;
}

/** Opens the first of the files that were dropped, and says what became of the others. */
export async function openFirst(
  workbench: Workbench,
  [first, ...others]: File[],
  open: (file: File) => Promise<void>,
) {
  await open(first);
  if (others.length === 0) return;
  const ignored = `${someOf(others, ({ name }) => name)} ${others.length > 1 ? "were" : "was"} ignored`;
  workbench.remark.value = `One file is opened at a time. That was ${first.name}, and ${ignored}.`;
}

/** Opens a graph, a model, or a file that Share saved. */
export async function openFile(workbench: Workbench, file: File) {
  const { remat, inputs } = workbench;
  const wait = { activity: `Opening ${file.name}`, failure: `${file.name} could not be opened` };
  const show = await awaitGraph(workbench, wait, async (signal) => {
    const content = await contentOf(remat, file, signal);
    if (isSavedFile(content)) {
      const { readSnapshot } = await import("./state");
      const snapshot = await readSnapshot(remat, content);
      return () => workbench.restore(snapshot, "file");
    }
    // So that a download from My graphs is not taken for the whole model.
    const name = content.length < file.size ? file.name.replace(/(\.\w+)?$/, " (no weights)$1") : file.name;
    const sha256 = await hashOf(content);
    return () => inputs.open({ name, content, origin: "file", sha256 });
  });
  show?.();
}
