import type { Graph } from "remat";

export const ROOT = 0;
/** The rest of a longer path stays one name, so that the tree grows no faster than the text. */
const MAX_DEPTH = 16;

/** The tree that the operators' dotted scopes describe. Every module comes after its parent. */
export class Modules {
  /** -1 for the root, which holds the operators that have no scope. */
  readonly parent = [-1];
  readonly path = [""];
  readonly depth = [0];
  /** For each operator, the module that directly holds it. */
  readonly moduleOf: Int32Array;
  private readonly byPath = new Map([["", ROOT]]);

  constructor({ size, scope }: Pick<Graph, "size" | "scope">) {
    this.moduleOf = new Int32Array(size).map((_, op) => {
      const path = scope(op);
      return this.byPath.get(path) ?? this.add(path);
    });
  }

  /** The module at that depth which holds this one; or itself, if it is no deeper. */
  above(module: number, depth: number): number {
    let found = module;
    while (this.depth[found] > depth) found = this.parent[found];
    return found;
  }

  private add(scope: string): number {
    let module = ROOT;
    for (let end = -1; end < scope.length; ) {
      const dot = this.depth[module] + 1 < MAX_DEPTH ? scope.indexOf(".", end + 2) : -1;
      end = dot < 0 ? scope.length : dot;
      const path = scope.slice(0, end);
      if (!this.byPath.has(path)) {
        this.byPath.set(path, this.path.push(path) - 1);
        this.parent.push(module);
        this.depth.push(this.depth[module] + 1);
      }
      module = this.byPath.get(path) ?? ROOT;
    }
    return module;
  }
}

const known = new WeakMap<Graph, Modules>();

/** Missing for a graph without scopes. */
export function modulesOf(graph: Graph): Modules | undefined {
  if (graph.hasScopes && !known.has(graph)) known.set(graph, new Modules(graph));
  return known.get(graph);
}

/** As the core's breakdown calls the operators that have no scope. */
export const NO_MODULE = "(no module)";

/** Where the path's last name starts. A bare number says little, so it comes with the name of its list. */
export function startOfName(path: string): number {
  const parts = path.split(".");
  const named = parts.findLastIndex((part) => !/^[\d–]+$/.test(part));
  return named <= 0 ? 0 : parts.slice(0, named).join(".").length + 1;
}

/** The longest end of the path that has at most `room` characters and starts at a name. Empty if none has. */
export function endOfPath(path: string, room: number): string {
  if (path.length <= room) return path;
  const start = path.indexOf(".", path.length - Math.floor(room) - 1) + 1;
  return start > 0 && start <= startOfName(path) ? path.slice(start) : "";
}
