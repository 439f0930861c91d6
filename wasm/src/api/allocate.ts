import type { Diagnostic } from "../engine/diagnostic.js";
import type { CallOptions, Engine, SearchOptions } from "../engine/engine.js";
import { RematError } from "../engine/error.js";
import type { Plan, Problem } from "./plan.js";

/** Gives buffers any addresses in a small arena, whole blocks that are reused, or one slot for each result. */
export type Strategy = "offsets" | "pool" | "slots";

/** Holds one whole number for each buffer. */
export type BufferColumn = readonly number[] | Float64Array | Int32Array | Uint32Array;

/** Lists buffers as columns of equal length. Each is alive from `lower` up to but not including `upper`. */
export interface Buffers {
  ids: readonly string[];
  lower: BufferColumn;
  upper: BufferColumn;
  size: BufferColumn;
  /** Each offset is a multiple of its entry; 1 by default. */
  alignment?: BufferColumn;
  /** Each buffer lies on this device, which is 0 by default. */
  device?: BufferColumn;
  /** A run's working memory has 1 here, and takes no slot. */
  scratch?: BufferColumn;
  /** Reports show these names, such as the tensors'. They need not be unique. */
  names?: readonly string[];
}

/** Lists the buffers that a plan needs. Results that share storage share one buffer. */
export interface PlanBuffers {
  buffers: Required<Buffers>;
  /** Each buffer is first needed by `firstRun`, and is released by the finish of `lastRun`. */
  firstRun: Int32Array;
  lastRun: Int32Array;
  /** Each run has its scratch memory at this position in `buffers`, or has -1 if it needs none. */
  scratchBuffer: Int32Array;
  /** Result k of a run is copy `copyBegin[run] + k`. */
  copyBegin: Int32Array;
  /** Says whether each copy has its own buffer (0), is in place (1), is a view (2) or is external (3). */
  copyKind: Int32Array;
  /** Each copy lies at this position in `buffers`, or has -1 if it is external. */
  copyBuffer: Int32Array;
  /** A buffer that is never released has 1 here. It holds a kept output or the resident bytes. */
  kept: Uint8Array;
  /** This buffer holds the graph's resident bytes. It is -1 if there are none. */
  residentBuffer: number;
  actions: BufferActions;
}

/** Lists what a runtime does to buffers at each run, in the order that it must keep. */
export interface BufferActions {
  /** The actions of a run lie from `begin[run]` up to `begin[run + 1]` in the other arrays. */
  begin: Int32Array;
  /** An action gives a copy its storage (0), takes scratch memory (1) or releases a result's buffer (2). */
  verb: Int32Array;
  /** It is done before the run starts (0), or once the run has finished (1). */
  after: Int32Array;
  /** It concerns this copy if its verb is 0, and otherwise this buffer. */
  subject: Int32Array;
}

export interface BufferFile {
  /** They are missing when there are errors. */
  buffers?: Required<Buffers>;
  diagnostics: Diagnostic[];
}

/** Describes one device's memory. */
export interface Arena {
  device: number;
  /** No buffer ends above this address. */
  size: number;
  /** This many bytes are alive at the fullest moment. */
  lowerBound: number;
  /** It is proved that no layout is smaller. Alignment or the search can put it above `lowerBound`. */
  provedBound: number;
  /** There are this many pool blocks or slots. */
  blocks: number;
}

export interface Layout {
  /** These two are totals over the devices. */
  arena: number;
  lowerBound: number;
  /** Each buffer lies at this address in its device's arena. */
  offsets: Float64Array;
  /** Each buffer lies in this pool block or slot. Scratch blocks are numbered after the slots. */
  blocks?: Int32Array;
  /** The arenas are sorted by device. */
  arenas: Arena[];
  /** "pool" used this range. */
  range?: number;
}

export interface AllocateOptions extends SearchOptions<Layout> {
  /** It is "offsets" by default. */
  strategy?: Strategy;
  /** Every offset is a multiple of this, as well as of its buffer's own alignment. */
  alignment?: number;
  /** Each device has this much room. The search ends as soon as the arena fits. */
  capacity?: number;
  /** With "pool", a block's size may differ from the request's by this factor, 16 by default. 0 turns reuse off. */
  range?: number | "auto";
}

export interface PlanBuffersOptions extends CallOptions {
  /** For "slots" a result counts from its run's start, whatever the problem's rule. */
  strategy?: Strategy;
}

export interface AllocateApi {
  /** Gives each buffer an offset. There is always a layout, though it may exceed the capacity. */
  allocate(buffers: Buffers, options?: AllocateOptions): Promise<Layout>;
  /** Finds the lifetimes of a plan's results and scratch memory, following the operators' marks. */
  planBuffers(problem: Problem, plan: Plan, options?: PlanBuffersOptions): Promise<PlanBuffers>;
  /** Reads a CSV with MiniMalloc's columns. Bad input comes back as diagnostics. */
  readBuffers(input: string | Uint8Array, options?: CallOptions): Promise<BufferFile>;
  /** Writes that CSV, with an `offset` column if offsets are given, and a `name` column if there are names. */
  writeBuffers(buffers: Buffers, offsets?: BufferColumn, options?: CallOptions): Promise<string>;
}

/** The binding takes the ids in one string, each followed by a NUL, and the names likewise. */
type Packed = Omit<Required<Buffers>, "ids" | "names"> & { ids: string; names: string };

function packWords(buffers: Buffers, key: "ids" | "names") {
  const words: unknown = buffers?.[key];
  if (!Array.isArray(words) || words.some((word) => typeof word !== "string" || word.includes("\0"))) {
    throw new RematError(
      "invalid-argument",
      `buffers.${key} must be an array of strings without NUL characters`,
    );
  }
  return [...words, ""].join("\0");
}

const pack = (buffers: Buffers) => ({
  ...buffers,
  ids: packWords(buffers, "ids"),
  names: buffers.names && packWords(buffers, "names"),
});

const unpackWords = (words: string) => words.split("\0").slice(0, -1);
const unpack = (packed: Packed) => ({
  ...packed,
  ids: unpackWords(packed.ids),
  names: unpackWords(packed.names),
});

export function allocateApi(engine: Engine): AllocateApi {
  return {
    async allocate(buffers, options = {}) {
      const { strategy, alignment, capacity } = options;
      const autoRange = options.range === "auto";
      const args = { strategy, alignment, capacity, autoRange, range: autoRange ? undefined : options.range };
      return engine.search("allocate", { ...args, buffers: pack({ ...buffers, names: undefined }) }, options);
    },
    async planBuffers(problem, plan, options) {
      type Found = Omit<PlanBuffers, "buffers"> & { buffers: Packed };
      const args = { ...problem, plan, strategy: options?.strategy };
      const found = await engine.call<Found>("planBuffers", args, options);
      return { ...found, buffers: unpack(found.buffers) };
    },
    async readBuffers(input, options) {
      type Read = { buffers?: Packed; diagnostics: Diagnostic[] };
      const { buffers, diagnostics } = await engine.call<Read>("readBuffers", { input }, options);
      return buffers ? { buffers: unpack(buffers), diagnostics } : { diagnostics };
    },
    writeBuffers: async (buffers, offsets, options) =>
      engine.call("writeBuffers", { buffers: pack(buffers), offsets }, options),
  };
}
