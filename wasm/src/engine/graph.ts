export type TimeUnit = "ns" | "us" | "ms" | "s";
export type MemoryUnit = "bytes" | "slots";

/**
 * An immutable acyclic graph. Operators are numbered from 0 in file order, inputs before their readers, and
 * their results likewise. It needs no disposal, and works with any `Remat`.
 */
export interface Graph {
  /** The number of operators, and of entries in each of the next five arrays. */
  readonly size: number;
  /** Each operator's identity as the user wrote it. */
  readonly ids: Float64Array;
  readonly runMem: Float64Array;
  /** The total of its results' sizes, whether or not they take memory. */
  readonly outputMem: Float64Array;
  readonly timeCost: Float64Array;
  /** 1 for an operator that is never recomputed. */
  readonly once: Uint8Array;
  name(op: number): string;
  /** Its name without numbering, as `breakdown` groups it: "addmm" for "addmm_34". */
  kind(op: number): string;
  /** The operators that must have run before it. Distinct, in the order given. */
  inputs(op: number): Int32Array;
  /** Distinct, ascending. */
  readers(op: number): Int32Array;
  /** The results that it reads, which leaves out ignored inputs. Distinct, in the order given. */
  reads(op: number): Int32Array;

  /** The results of `op` are those from `resultBegin[op]` up to `resultBegin[op + 1]`. */
  readonly resultBegin: Int32Array;
  /** For each result: its operator, its size as written, and the memory it takes, 0 for a view or an external. */
  readonly producer: Int32Array;
  readonly resultSize: Float64Array;
  readonly resultBytes: Float64Array;
  /** The results that are required, and held to the end. */
  readonly outputs: Int32Array;
  /** Bytes that count from start to end. */
  readonly resident: number;
  /** What every size counts. A graph that was given no sizes counts a slot for each result. */
  readonly memoryUnit: MemoryUnit;
  /** Whether some sizes depend on data and count at their largest, so that figures of memory are upper bounds. */
  readonly upperBound: boolean;
  /** Whether it is a training step that was derived from a model's forward pass, not traced. */
  readonly estimated: boolean;

  readonly hasScopes: boolean;
  /** A dotted module path, or "". */
  scope(op: number): string;
  /** A text such as "bf16[8,768]", or "". */
  shape(result: number): string;
  readonly timeUnit?: TimeUnit;
  /** Every time in this API is a whole number, which stands for that number / 10 ** timeDecimals. */
  readonly timeDecimals: number;
}

/** One list for each row: `items[begin[row]]` up to `begin[row + 1]`. */
interface Lists<Items> {
  items: Items;
  begin: Int32Array;
}

interface ResultColumns {
  begin: Int32Array;
  producer: Int32Array;
  size: Float64Array;
  bytes: Float64Array;
  reads: Lists<Int32Array>;
}

type Shared = "ids" | "runMem" | "outputMem" | "timeCost" | "once" | "outputs" | "resident";

/** A graph as it travels to and from workers. */
export interface GraphColumns
  extends Pick<Graph, Shared | "memoryUnit" | "upperBound" | "estimated" | "timeUnit" | "timeDecimals"> {
  names: Lists<Uint8Array>;
  /** Where in its name each operator's kind begins and ends. */
  kinds: Int32Array;
  inputs: Lists<Int32Array>;
  readers: Lists<Int32Array>;
  /** Missing when each operator makes one fresh result and reads all its inputs. */
  results?: ResultColumns;
  scopes?: Lists<Uint8Array>;
  aliases?: Lists<Uint8Array>;
  shapes?: Lists<Uint8Array>;
  /** Read only by the C++ side. */
  details: Uint8Array;
}

const columnsByGraph = new WeakMap<Graph, GraphColumns>();

function plainResults({ outputMem, inputs }: GraphColumns): ResultColumns {
  const begin = new Int32Array(outputMem.length + 1).map((_, op) => op);
  return { begin, producer: begin.subarray(0, -1), size: outputMem, bytes: outputMem, reads: inputs };
}

export function makeGraph(columns: GraphColumns): Graph {
  const { ids, runMem, outputMem, timeCost, once, names, kinds, scopes, shapes } = columns;
  const results = columns.results ?? plainResults(columns);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const text = (lists: Lists<Uint8Array> | undefined) => (row: number) =>
    lists ? decoder.decode(lists.items.subarray(lists.begin[row], lists.begin[row + 1])) : "";
  const list = (lists: Lists<Int32Array>) => (row: number) =>
    lists.items.subarray(lists.begin[row], lists.begin[row + 1]);
  const graph: Graph = {
    size: ids.length,
    ids,
    runMem,
    outputMem,
    timeCost,
    once,
    name: text(names),
    kind: (op) =>
      decoder.decode(names.items.subarray(names.begin[op]).subarray(kinds[2 * op], kinds[2 * op + 1])),
    inputs: list(columns.inputs),
    readers: list(columns.readers),
    reads: list(results.reads),
    resultBegin: results.begin,
    producer: results.producer,
    resultSize: results.size,
    resultBytes: results.bytes,
    outputs: columns.outputs,
    resident: columns.resident,
    memoryUnit: columns.memoryUnit,
    upperBound: columns.upperBound,
    estimated: columns.estimated,
    hasScopes: scopes !== undefined,
    scope: text(scopes),
    shape: text(shapes),
    timeUnit: columns.timeUnit,
    timeDecimals: columns.timeDecimals,
  };
  columnsByGraph.set(graph, columns);
  return graph;
}

/** Missing for an object that `makeGraph` did not return. */
export function columnsOf(graph: Graph): GraphColumns | undefined {
  return columnsByGraph.get(graph);
}
