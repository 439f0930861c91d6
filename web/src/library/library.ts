import { computed, signal } from "@preact/signals";
import { copyName } from "../state/inputs";
import type { Work } from "../state/workbench";
import { changedParts, hasOtherPlan, isEdited, isTwin } from "./compare";
import {
  type GraphRecord,
  isContent,
  KEY_PREFIX,
  PARTS,
  type Part,
  type Parts,
  partKey,
  partsOf,
  readRecord,
  recordKey,
  shortText,
  toRecord,
  toWork,
  writeRecord,
} from "./record";
import { dueForShelving, shelve } from "./shelve";
import type { Storage } from "./storage";

export interface Graph extends GraphRecord {
  id: string;
  /** Set while storage has not taken it. It then lasts only as long as this tab. */
  unsaved?: { why: "full" | "refused"; parts: Parts };
}

/** A graph as one tab last read or wrote it. */
export interface Ticket {
  id: string;
  revision: string;
  work: Work;
}

/** What the page works out about a graph. */
export type Findings = Pick<Work, "plan" | "planIsGiven"> & Pick<GraphRecord, "planTime" | "outline">;

const token = () => Math.random().toString(36).slice(2).padEnd(11, "0");

/** The user's graphs. Tabs share them, so no write ever replaces a version that its tab has not seen. */
export class Library {
  private readonly byId = signal<ReadonlyMap<string, Graph>>(new Map());
  /** The last used first. */
  readonly graphs = computed(() => [...this.byId.value.values()].sort((a, b) => b.used - a.used));
  readonly unsaved = computed(() => this.graphs.value.filter(({ unsaved }) => unsaved));
  /** Whether the browser has promised not to clear its storage. Missing until it has answered. */
  readonly isPersistent = signal<boolean | undefined>(undefined);
  private hasAskedToPersist = false;
  private readonly writes = new Set<Promise<unknown>>();
  private shelving?: Promise<void>;
  private canShelve = true;

  constructor(private readonly storage: Storage) {
    this.rereadAll();
    this.shelveUnused();
    storage.watch((key) => {
      if (key === undefined) this.rereadAll();
      else if (key.startsWith(KEY_PREFIX)) this.reread(key.slice(KEY_PREFIX.length));
    });
  }

  get = (id: string) => this.byId.value.get(id);

  /** Whether closing the tab now would lose something. */
  get isAtRisk() {
    return this.writes.size > 0 || this.unsaved.value.length > 0;
  }

  /** Waits for the large parts, which are written in the background. */
  async settled() {
    while (this.writes.size > 0 || this.shelving) await Promise.all([...this.writes, this.shelving]);
  }

  /** Missing for a graph that has been deleted. Rejects with a message for the user. */
  async load(id: string): Promise<Ticket | undefined> {
    const graph = this.reread(id);
    return graph && { id, revision: graph.revision, work: toWork(graph, await this.partsOf(graph)) };
  }

  add(work: Work): Ticket {
    const parts = partsOf(work);
    const used = this.now();
    const record = toRecord(work, parts, { created: used, used, revision: token() });
    const twin = this.graphs.value.find((graph) => isTwin(record, graph) && this.isCurrent(graph));
    if (twin)
      return this.save(
        { id: twin.id, revision: twin.revision, work },
        work,
        work.plan ? ["views", "plan"] : ["views"],
      );
    const id = token();
    this.write({ ...record, id }, parts, PARTS);
    return { id, revision: record.revision, work };
  }

  /** Adds a graph from another browser, with the dates that it had there. */
  restore(work: Work, { created, used, outline }: GraphRecord) {
    const parts = partsOf(work);
    const record = toRecord(work, parts, {
      created,
      used: Math.min(used, Date.now()),
      outline,
      revision: token(),
    });
    this.write({ ...record, id: token() }, parts, PARTS);
  }

  /** The ticket that comes back is for a copy if another tab has edited the graph, or storage is full. */
  update(ticket: Ticket, work: Work): Ticket {
    const stored = this.reread(ticket.id);
    if (!stored) return this.add(work);
    if (stored.revision !== ticket.revision) return this.addCopy(work);
    const named = { ...work, source: { ...work.source, name: stored.name } };
    return this.save(ticket, named, changedParts(ticket.work, work));
  }

  /** Stores what the page has found out by itself. That is no use of the graph, and never makes a copy. */
  annotate(ticket: Ticket, { plan, planIsGiven = false, planTime, outline }: Findings): Ticket {
    const stored = this.reread(ticket.id);
    if (stored?.revision !== ticket.revision) return ticket;
    const work = { ...ticket.work, plan, planIsGiven };
    // Another tab, or an earlier visit, may have stored a faster one.
    const isSlower =
      !planIsGiven && (planTime ?? Number.POSITIVE_INFINITY) > (stored.planTime ?? Number.POSITIVE_INFINITY);
    const isTimed = planTime !== undefined && stored.planTime === undefined;
    const hasNewPlan = !isSlower && (isTimed || hasOtherPlan(ticket.work, work));
    if (!hasNewPlan && (!outline || JSON.stringify(outline) === JSON.stringify(stored.outline)))
      return ticket;
    const parts = partsOf(work);
    const held = hasNewPlan && { plan: shortText(parts.plan), planIsGiven, planTime };
    const graph = { ...stored, ...held, outline: outline ?? stored.outline };
    if (stored.unsaved) {
      this.set(graph.id, { ...graph, unsaved: { ...stored.unsaved, parts } });
    } else if (this.tryToStore(graph) && hasNewPlan && graph.plan === undefined) {
      this.writePart(graph.id, "plan", parts);
    }
    return { ...ticket, work };
  }

  addCopy = (work: Work) =>
    this.add({ ...work, source: { ...work.source, name: copyName(work.source.name) } });

  /** Throws if storage does not take the new name. */
  rename(id: string, name: string) {
    const graph = this.reread(id);
    if (!graph) return;
    if (!graph.unsaved) this.store({ ...graph, name });
    this.set(id, { ...graph, name });
  }

  /** Returns what puts it back, for as long as this tab is open. */
  async remove(id: string): Promise<() => void> {
    const graph = this.reread(id);
    // A graph whose text has gone missing can be deleted all the same.
    const parts = graph && (await this.partsOf(graph).catch(() => undefined));
    if (graph && !this.isCurrent(graph)) return this.remove(id);
    this.discard(id);
    this.saveUnsaved();
    return () => graph && parts && !this.reread(id) && this.write(graph, parts, PARTS);
  }

  /** Deletes for good. */
  discard(id: string) {
    this.set(id, undefined);
    attempt(() => this.storage.remove(recordKey(id)));
    // A part that has come back into its record may have left a copy.
    for (const part of PARTS) this.storage.removeLarge(partKey(id, part)).catch(() => {});
  }

  isCurrent = ({ id, revision }: Pick<Ticket, "id" | "revision">) => this.reread(id)?.revision === revision;

  private save({ id, revision, work: old }: Ticket, work: Work, changed: readonly Part[]): Ticket {
    const stored = this.get(id);
    const parts = partsOf(work);
    const edited = isEdited(old, work);
    const used = this.now();
    const { created = used, outline } = stored ?? {};
    const graph = {
      ...toRecord(work, parts, { created, outline, used, revision: edited ? token() : revision }),
      id,
    };
    const ticket = { id, revision: graph.revision, work };
    if (!stored || stored.unsaved) {
      this.write(graph, parts, PARTS);
      return ticket;
    }
    // Another tab may have found a better plan, which is no edit.
    if (!edited && !changed.includes("plan"))
      Object.assign(graph, { plan: stored.plan, planIsGiven: stored.planIsGiven, planTime: stored.planTime });
    // The stored version then stays as it is, where another tab may go on with it.
    if (!this.tryToStore(graph)) return edited ? this.add(work) : ticket;
    for (const part of PARTS) {
      const isNew = stored[part] !== undefined || changed.includes(part);
      if (graph[part] === undefined && isNew) this.writePart(id, part, parts);
    }
    return ticket;
  }

  private tryToStore(graph: Graph): boolean {
    try {
      this.store(graph);
    } catch {
      return false;
    }
    this.set(graph.id, graph);
    this.shelveUnused();
    return true;
  }

  private saveUnsaved() {
    for (const { unsaved, ...graph } of this.unsaved.peek())
      if (unsaved) this.write(graph, unsaved.parts, PARTS);
  }

  private shelveUnused() {
    const due = dueForShelving(this.graphs.peek().filter(({ unsaved }) => !unsaved));
    if (due.length === 0 || this.shelving || !this.canShelve) return;
    const shelveAll = async () => {
      try {
        for (const { id } of due) {
          await shelve(this.storage, id);
          this.reread(id);
        }
      } catch {
        // The texts are still in their records.
        this.canShelve = false;
      }
      this.shelving = undefined;
      this.saveUnsaved();
    };
    this.shelving = shelveAll();
  }

  private write(graph: Graph, parts: Parts, changed: readonly Part[]) {
    try {
      this.store(graph);
    } catch (error) {
      return this.set(graph.id, { ...graph, unsaved: { why: whyUnsaved(error), parts } });
    }
    this.set(graph.id, { ...graph, unsaved: undefined });
    for (const part of changed) if (graph[part] === undefined) this.writePart(graph.id, part, parts);
    this.shelveUnused();
  }

  private store({ id, unsaved: _, ...record }: Graph) {
    this.storage.write(recordKey(id), writeRecord(record));
    // Some browsers ask the user, so this waits until there is something to keep.
    if (this.hasAskedToPersist) return;
    this.hasAskedToPersist = true;
    void this.storage.persist().then((granted) => {
      this.isPersistent.value = granted;
    });
  }

  private writePart(id: string, part: Part, parts: Parts) {
    const writing = this.storage
      .writeLarge(partKey(id, part), parts[part])
      .catch((error) => {
        const graph = this.get(id);
        if (!graph) return;
        // Other tabs must not list a graph whose text is not there.
        if (part === "text") attempt(() => this.storage.remove(recordKey(id)));
        const { text = parts.text, order = parts.order, views = parts.views, plan = parts.plan } = graph;
        this.set(id, { ...graph, unsaved: { why: whyUnsaved(error), parts: { text, order, views, plan } } });
      })
      .finally(() => this.writes.delete(writing));
    this.writes.add(writing);
  }

  private async partsOf(listed: Graph): Promise<Parts> {
    // One that is still being written may yet turn out to be in memory only.
    if (PARTS.some((part) => listed[part] === undefined)) await this.settled();
    const unsaved = this.get(listed.id)?.unsaved;
    if (unsaved) return unsaved.parts;
    const [text, order, views, plan] = await Promise.all(
      PARTS.map((part) => listed[part] ?? this.storage.readLarge(partKey(listed.id, part))),
    );
    if (!isContent(text)) throw new Error("its text is no longer in this browser's storage.");
    const orNothing = (part: unknown) => (isContent(part) ? part : "");
    return { text, order: orNothing(order), views: orNothing(views), plan: orNothing(plan) };
  }

  /** What storage holds now. Another tab's write may come before the news of it. */
  private reread(id: string): Graph | undefined {
    const known = this.byId.peek().get(id);
    if (known?.unsaved) return known;
    const record = readRecord(attempt(() => this.storage.read(recordKey(id))) ?? null);
    const isNews =
      (["revision", "name", "used", "planIsGiven", "planTime", ...PARTS] as const).some(
        (key) => record?.[key] !== known?.[key],
      ) || record?.outline?.ends !== known?.outline?.ends;
    if (isNews) this.set(id, record && { ...record, id });
    return this.byId.peek().get(id);
  }

  private rereadAll() {
    const keys = attempt(() => this.storage.keys())?.filter((key) => key.startsWith(KEY_PREFIX)) ?? [];
    const ids = keys.map((key) => key.slice(KEY_PREFIX.length));
    for (const id of new Set([...this.byId.peek().keys(), ...ids])) this.reread(id);
  }

  private set(id: string, graph: Graph | undefined) {
    const graphs = new Map(this.byId.peek());
    if (graph) graphs.set(id, graph);
    else graphs.delete(id);
    this.byId.value = graphs;
  }

  /** Later than any other use, whatever the clock says. */
  private now = () => Math.max(Date.now(), (this.graphs.peek()[0]?.used ?? 0) + 1);
}

const whyUnsaved = (error: unknown) =>
  error instanceof DOMException && error.name === "QuotaExceededError" ? "full" : "refused";

/** Storage that is refused reads as empty. The refusal is reported when something has to be saved. */
function attempt<Value>(action: () => Value): Value | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
