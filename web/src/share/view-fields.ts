import { isRecord, parseJson, type Snapshot, type ViewSettings } from "../state/snapshot";
import { pathTo } from "../views/graph/blocks";
import type { Grouping } from "../views/graph/grouping";

const PREFIX = "view.";

/** The graph in a link, read only if something needs it. */
export interface Lookup {
  idOf(op: number): Promise<number>;
  /** Missing when no operator has the id. */
  opOf(id: number): Promise<number | undefined>;
  grouping(): Promise<Grouping>;
}

// A block's number changes with the way blocks are found, so a link names it by an operator and a depth.

async function nameBlock(block: number, lookup: Lookup) {
  const grouping = await lookup.grouping();
  if (block >= grouping.parent.length) return undefined;
  const depth = pathTo(grouping, block).length - 1;
  const op = grouping.blockOf.findIndex((own) => pathTo(grouping, own)[depth] === block);
  return op < 0 ? undefined : { op: await lookup.idOf(op), depth };
}

async function findBlock(named: unknown, lookup: Lookup): Promise<number> {
  if (!isRecord(named) || typeof named.op !== "number" || typeof named.depth !== "number") return 0;
  const op = await lookup.opOf(named.op);
  if (op === undefined) return 0;
  const grouping = await lookup.grouping();
  return pathTo(grouping, grouping.blockOf[op])[named.depth] ?? grouping.blockOf[op];
}

/** One field for each view that has settings, holding them as JSON. */
export async function writeViewFields(all: Snapshot["viewSettings"], lookup: Lookup) {
  const fields: Record<string, string> = {};
  for (const [view, { block, ...settings }] of Object.entries(all)) {
    const named = typeof block === "number" && block > 0 ? await nameBlock(block, lookup) : undefined;
    fields[PREFIX + view] = JSON.stringify({ ...settings, block: named });
  }
  return fields;
}

export async function readViewFields(fields: Record<string, string>, lookup: Lookup) {
  const all: Snapshot["viewSettings"] = {};
  for (const [name, text] of Object.entries(fields)) {
    if (!name.startsWith(PREFIX)) continue;
    const data = parseJson(text);
    const { block, ...rest } = isRecord(data) ? data : {};
    const plain = Object.entries(rest).filter(([, value]) => typeof value !== "object");
    const settings = Object.fromEntries(plain) as ViewSettings;
    if (block !== undefined) settings.block = await findBlock(block, lookup);
    all[name.slice(PREFIX.length)] = settings;
  }
  return all;
}
