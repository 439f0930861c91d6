import { download } from "../export/download";
import type { Library } from "../library/library";
import { formatCount } from "../model/format";
import { openFile, openFirst } from "../share/open-file";
import type { Workbench } from "../state/workbench";

const loadBackup = () => import("../library/backup");

export async function saveAll(library: Library) {
  const { file, lost } = await (await loadBackup()).writeBackup(library);
  download("remat-graphs.zip", file);
  if (lost.length > 0) throw new Error(lost.join(" "));
}

/** Says what was added. Missing for an archive that Save all did not make. */
export async function addAll(library: Library, file: File): Promise<string | undefined> {
  const restored = await (await loadBackup()).readBackup(library, file);
  if (!restored) return undefined;
  const { added, known } = restored;
  const already = known > 0 ? `, which had ${known === 1 ? "one" : known} of the file's already` : "";
  return `Added ${formatCount(added, "graph")} to My graphs${already}.`;
}

export const openFiles = (workbench: Workbench, library: Library, files: File[]) =>
  openFirst(workbench, files, (file) => openAny(workbench, library, file));

async function openAny(workbench: Workbench, library: Library, file: File) {
  if (!/\.zip$/i.test(file.name)) return openFile(workbench, file);
  await workbench.attempt(`${file.name} could not be opened`, async () => {
    workbench.remark.value = await addAll(library, file);
    if (!workbench.remark.value) await openFile(workbench, file);
  });
}
