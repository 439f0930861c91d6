import { type GraphRecord, PARTS, partKey, readRecord, recordKey, writeRecord } from "./record";
import type { Storage } from "./storage";

// Only a record is written at once, so a graph that is being edited has its texts there. All records together
// may have about five million characters, so the graphs that are not in use give up their longer texts.

const IN_USE = 3;
const LONGEST_KEPT = 2000;

const longParts = (record: GraphRecord) => PARTS.filter((part) => (record[part]?.length ?? 0) > LONGEST_KEPT);

/** `graphs` have the last used first. */
export const dueForShelving = <Graph extends GraphRecord>(graphs: readonly Graph[]) =>
  graphs.slice(IN_USE).filter((graph) => longParts(graph).length > 0);

/** Moves a graph's longer texts out of its record, unless a tab uses it meanwhile. Rejects if storage fails. */
export async function shelve(storage: Storage, id: string) {
  const read = () => readRecord(storage.read(recordKey(id)));
  const record = read();
  if (!record) return;
  const parts = longParts(record);
  await Promise.all(parts.map((part) => storage.writeLarge(partKey(id, part), record[part] ?? "")));
  const now = read();
  if (!now) {
    await Promise.all(parts.map((part) => storage.removeLarge(partKey(id, part))));
  } else if (now.used === record.used && parts.every((part) => now[part] === record[part])) {
    for (const part of parts) now[part] = undefined;
    storage.write(recordKey(id), writeRecord(now));
  }
}
