import { strFromU8, strToU8, unzipSync, type Zippable, zipSync } from "fflate";
import { fileStem } from "../export/download";
import { formatBytes, messageOf } from "../model/format";
import type { Source } from "../state/inputs";
import { isRecord, parseJson } from "../state/snapshot";
import type { Work } from "../state/workbench";
import { distinctTitles } from "./describe";
import type { Library } from "./library";
import { PARTS, type Parts, partsOf, readRecord, sameSettings, toWork, writeRecord } from "./record";

// All of My graphs as one file, whose format docs/links.md describes. Every release must read what one wrote.

const INDEX = "remat-graphs.json";
const VERSION = 1;
const MAX_BYTES = 2 ** 30;
const ENDINGS = { text: "", order: "-order.txt", views: "-views.json", plan: "-plan.json" };

/** `lost` has a sentence for each graph that could not be put in. */
export async function writeBackup(library: Library): Promise<{ file: Blob; lost: string[] }> {
  const titles = distinctTitles(library.graphs.value);
  const files: Zippable = {};
  const graphs = [];
  const lost: string[] = [];
  for (const [number, { id, unsaved: _, ...record }] of library.graphs.value.entries()) {
    const title = titles.get(id) ?? "";
    const ticket = await library
      .load(id)
      .catch((error) => void lost.push(`“${title}” is left out: ${messageOf(error)}`));
    if (!ticket) continue;
    const parts = partsOf(ticket.work);
    const stem = `${number + 1}-${fileStem(title)}`;
    const kind = (typeof parts.text !== "string" && /(\.[a-z]+)+$/i.exec(record.name)?.[0]) || ".txt";
    const paths = PARTS.map((part) => {
      const [content, path] = [parts[part], stem + (ENDINGS[part] || kind)];
      record[part] = undefined;
      if (content.length === 0 || content === "{}") return [];
      files[path] = typeof content === "string" ? strToU8(content) : content;
      return [[part, { path, isText: typeof content === "string" }]];
    });
    graphs.push({ ...JSON.parse(writeRecord(record)), files: Object.fromEntries(paths.flat()) });
  }
  const index = strToU8(JSON.stringify({ version: VERSION, graphs }, undefined, 1));
  const bytes = zipSync({ [INDEX]: index, ...files }, { level: 1 });
  return { file: new Blob([bytes.slice()], { type: "application/zip" }), lost };
}

/** Missing for any other archive. An index may be in a folder, as when the file was unpacked and packed again. */
function unpack(bytes: Uint8Array): ((path: string) => Uint8Array | undefined) | undefined {
  let [folder, size] = [undefined as string | undefined, 0];
  unzipSync(bytes, {
    filter({ name, originalSize }) {
      if (name === INDEX || name.endsWith(`/${INDEX}`)) folder ??= name.slice(0, -INDEX.length);
      size += originalSize;
      return false;
    },
  });
  if (folder === undefined) return undefined;
  if (size > MAX_BYTES) throw new Error(`it unpacks to more than ${formatBytes(MAX_BYTES)}.`);
  const files = unzipSync(bytes);
  return (path) => files[folder + path];
}

export interface Restored {
  added: number;
  /** How many were in My graphs already. */
  known: number;
}

/** Adds the graphs that the library lacks, and changes none that it has. Rejects with a message for the user. */
export async function readBackup(library: Library, file: File): Promise<Restored | undefined> {
  if (file.size > MAX_BYTES) throw new Error(`it is larger than ${formatBytes(MAX_BYTES)}.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  let find: ReturnType<typeof unpack>;
  try {
    find = unpack(bytes);
  } catch (error) {
    // Any other damaged archive is for the reader of graphs to name.
    if (!strFromU8(bytes.subarray(0, 100), true).includes(INDEX)) return undefined;
    throw error instanceof Error && "code" in error ? new Error("it is damaged or cut short.") : error;
  }
  if (!find) return undefined;
  const index = parseJson(strFromU8(find(INDEX) ?? bytes));
  if (!isRecord(index) || !Array.isArray(index.graphs)) throw new Error(`its ${INDEX} is damaged.`);
  if (index.version !== VERSION) throw new Error("it was made by a newer version of Remat than this one.");
  const graphs = index.graphs.map((entry, number) => readGraph(entry, number, find));
  const restored = { added: 0, known: 0 };
  for (const { work, record } of graphs) {
    const isKnown = await has(library, work);
    restored[isKnown ? "known" : "added"]++;
    if (!isKnown) library.restore(work, record);
    // So that older texts make room for the next.
    await library.settled();
  }
  return restored;
}

function readGraph(entry: unknown, number: number, find: (path: string) => Uint8Array | undefined) {
  const record = readRecord(JSON.stringify(entry));
  if (!record || !isRecord(entry) || !isRecord(entry.files))
    throw new Error(`graph ${number + 1} of its ${INDEX} is damaged.`);
  const parts: Parts = { text: "", order: "", views: "", plan: "" };
  for (const part of PARTS) {
    const file = entry.files[part];
    if (!isRecord(file)) continue;
    const bytes = find(String(file.path));
    if (!bytes) throw new Error(`it lacks the file ${file.path}.`);
    parts[part] = file.isText ? new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes) : bytes;
  }
  return { work: toWork(record, parts), record };
}

const isSame = (one: Source["content"], other: Source["content"]) =>
  typeof one === "string" || typeof other === "string"
    ? one === other
    : one.length === other.length && one.every((byte, at) => byte === other[at]);

async function has(library: Library, { source, settings, ownOrder }: Work) {
  for (const { id, name, size, settings: own } of library.graphs.value) {
    if (name !== source.name || size !== source.content.length || !sameSettings(own, settings)) continue;
    const work = (await library.load(id).catch(() => undefined))?.work;
    if (work && isSame(work.source.content, source.content) && isSame(work.ownOrder, ownOrder)) return true;
  }
  return false;
}
