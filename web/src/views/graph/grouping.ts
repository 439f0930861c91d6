import type { Graph, Hierarchy, Remat } from "remat";
import { formatNumber } from "../../model/format";
import { type Modules, modulesOf, NO_MODULE, ROOT, startOfName } from "../../model/modules";

/** A block that directly holds more than this is cut into parts, which can be laid out and read. */
const MOST_MEMBERS = 100;
const PART_SIZE = 50;
/** More operators than this of a module's own, beside far more in the modules inside it, would hide those. */
const MOST_LOOSE = 6;
const LOOSE_SHARE = 0.25;

/** For each node of a tree whose nodes come after their parents, how many operators it holds at any depth. */
export function operatorsWithin(parent: ArrayLike<number>, holderOf: Int32Array): Int32Array {
  const sizes = new Int32Array(parent.length);
  for (const holder of holderOf) sizes[holder]++;
  for (let node = parent.length - 1; node > 0; node--) sizes[parent[node]] += sizes[node];
  return sizes;
}

/** A tree of blocks over the operators. The root is block 0, and every block comes after its parent. */
export interface Grouping {
  parent: ArrayLike<number>;
  /** For each operator, the block that directly holds it. */
  blockOf: Int32Array;
  areModules?: boolean;
  title(block: number): string;
  /** For its tooltip. */
  facts(block: number): Record<string, string | false>;
}

const ROOT_TITLE = "Whole graph";

/** Titles such as "Layer 3": a block's kind, and its place among its parent's of that kind if there are others. */
function groupByStructure({ parent, blockOf, kind, repeat }: Hierarchy): Grouping {
  const title = (block: number) => {
    if (block === 0) return ROOT_TITLE;
    let [place, count] = [0, 0];
    for (let other = 1; other < parent.length; other++) {
      if (parent[other] !== parent[block] || kind[other] !== kind[block]) continue;
      count++;
      if (other === block) place = count;
    }
    return kind[block][0].toUpperCase() + kind[block].slice(1) + (count > 1 ? ` ${place}` : "");
  };
  const facts = (block: number) => ({
    Shape: repeat[block] > 1 && `shared by ${formatNumber(repeat[block])} blocks`,
  });
  return { parent, blockOf, title, facts };
}

type Member = { op: number } | { module: number };

/** For each module, its own operators and the modules inside it, in file order. */
function membersOf({ parent, moduleOf }: Modules): Member[][] {
  const members = parent.map((): Member[] => []);
  for (const [op, own] of moduleOf.entries()) {
    let member: Member = { op };
    for (let module = own; module >= 0; module = parent[module]) {
      if (members[module].push(member) > 1) break;
      member = { module };
    }
  }
  return members;
}

/** A module that holds nothing but another is passed over, so that every click opens something. */
export function groupByModule(modules: Modules): Grouping {
  const members = membersOf(modules);
  const blockOf = new Int32Array(modules.moduleOf.length);
  const parent: number[] = [];
  const titles: string[] = [];
  const paths: string[] = [];
  const addBlock = (above: number, title: string, path: string) => {
    titles.push(title);
    paths.push(path);
    return parent.push(above) - 1;
  };
  const innermost = (module: number): number => {
    const [only, other] = members[module];
    return only && !other && "module" in only ? innermost(only.module) : module;
  };

  const sizes = operatorsWithin(modules.parent, modules.moduleOf);
  /** Made into blocks last, since stored views know the others by their numbers. */
  const loose: { block: number; own: Member[] }[] = [];
  const fillModule = (block: number, module: number) => {
    const own = members[module].filter((member) => "op" in member);
    const isGathered = own.length > MOST_LOOSE && own.length < LOOSE_SHARE * sizes[module];
    if (isGathered) loose.push({ block, own });
    fill(block, isGathered ? members[module].filter((member) => "module" in member) : members[module]);
  };

  const fill = (block: number, list: Member[]) => {
    const path = paths[block];
    if (list.length > MOST_MEMBERS) {
      const size = Math.max(PART_SIZE, Math.ceil(list.length / PART_SIZE));
      for (let from = 0; from < list.length; from += size)
        fill(addBlock(block, `Part ${from / size + 1}`, path), list.slice(from, from + size));
      return;
    }
    for (const member of list) {
      if ("op" in member) {
        blockOf[member.op] = block;
        continue;
      }
      const module = innermost(member.module);
      const inner = modules.path[module];
      const title = inner.slice(Math.min(startOfName(inner), path ? path.length + 1 : 0));
      fillModule(addBlock(block, title, inner), module);
    }
  };
  const root = innermost(ROOT);
  fillModule(addBlock(-1, modules.path[root] || ROOT_TITLE, modules.path[root]), root);
  for (const { block, own } of loose)
    fill(addBlock(block, paths[block] ? `rest of ${titles[block]}` : NO_MODULE, paths[block]), own);
  return {
    parent,
    blockOf,
    areModules: true,
    title: (block) => titles[block],
    facts: (block) => ({ Module: paths[block] || false }),
  };
}

/** By the graph's modules, or for a graph without scopes by the blocks that the core finds. */
export async function findGrouping(remat: Remat, graph: Graph): Promise<Grouping> {
  const modules = modulesOf(graph);
  return modules ? groupByModule(modules) : groupByStructure(await remat.hierarchy(graph));
}
