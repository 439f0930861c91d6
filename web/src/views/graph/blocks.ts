import type { Graph } from "remat";
import { pause } from "../../model/pause";
import { type Diagram, type DiagramNode, type Edge, makeDiagram } from "./diagram";
import { type Grouping, operatorsWithin } from "./grouping";

const OPS_PER_TASK = 30_000;
const MAIN_SHARE = 0.8;
const MOST_BOXES = 100;
const MOST_EDGES_AT_A_BOX = 9;
/** How far apart in file order two boxes may be and still count as neighbours. */
const NEAR = 3;

/** From the root down to the block. */
export function pathTo({ parent }: Grouping, block: number): number[] {
  const path = [];
  for (let step = block; step >= 0; step = parent[step]) path.unshift(step);
  return path;
}

/**
 * The open block, and the modules inside it that are opened with it. A model's top levels are mostly one module
 * that holds nearly everything, which as a single box would say nothing.
 */
export function openedWith({ parent, blockOf, areModules }: Grouping, open: number): number[] {
  const sizes = operatorsWithin(parent, blockOf);
  const members = new Int32Array(parent.length);
  for (const block of blockOf) members[block]++;
  for (let block = 1; block < parent.length; block++) members[parent[block]]++;
  const opened = [open];
  for (let count = members[open]; areModules; ) {
    const main = sizes.findIndex(
      (size, block) => parent[block] === opened.at(-1) && size > MAIN_SHARE * sizes[open],
    );
    if (main < 0) break;
    count += members[main] - 1;
    if (count > MOST_BOXES) break;
    opened.push(main);
  }
  return opened;
}

/** What the opened blocks directly hold: their own operators, and their child blocks collapsed. */
export async function blockDiagram(graph: Graph, grouping: Grouping, open: number): Promise<Diagram> {
  const { parent, blockOf } = grouping;
  const opened = openedWith(grouping, open);
  const childAbove = new Int32Array(parent.length).fill(-1);
  for (let block = open + 1; block < parent.length; block++) {
    childAbove[block] = opened.includes(parent[block]) ? block : childAbove[parent[block]];
  }

  const nodes: DiagramNode[] = [];
  const nodeOfChild = new Int32Array(parent.length).fill(-1);
  const nodeOfOp = new Int32Array(graph.size).fill(-1);
  for (let op = 0; op < graph.size; op++) {
    const child = childAbove[blockOf[op]];
    if (opened.includes(blockOf[op])) {
      nodeOfOp[op] = nodes.push({ title: graph.name(op), ops: [op] }) - 1;
    } else if (child >= 0) {
      if (nodeOfChild[child] < 0) {
        nodeOfChild[child] = nodes.push({ title: grouping.title(child), ops: [], block: child }) - 1;
      }
      nodeOfOp[op] = nodeOfChild[child];
      nodes[nodeOfOp[op]].ops.push(op);
    }
  }

  const pairs = new Set<number>();
  for (let op = 0; op < graph.size; op++) {
    if ((op + 1) % OPS_PER_TASK === 0) await pause();
    const to = nodeOfOp[op];
    for (const input of graph.inputs(op)) {
      const from = nodeOfOp[input];
      if (from === to) continue;
      if (from >= 0 && to >= 0) pairs.add(from * nodes.length + to);
      else nodes[Math.max(from, to)].hasMore = true;
    }
  }
  const edges = Array.from(pairs, (pair): Edge => [Math.floor(pair / nodes.length), pair % nodes.length]);
  const drawn = opened.length > 1 ? withoutSpokes(edges, nodes.length) : edges;
  const diagram = makeDiagram(nodes, drawn);
  return { ...diagram, omittedEdges: diagram.omittedEdges + edges.length - drawn.length };
}

/** Masks go to every layer and gradients come from each, and their edges would bury the chain of layers. */
function withoutSpokes(edges: Edge[], nodeCount: number): Edge[] {
  const degree = new Int32Array(nodeCount);
  for (const node of edges.flat()) degree[node]++;
  return edges.filter(
    ([from, to]) => Math.abs(to - from) <= NEAR || Math.max(degree[from], degree[to]) <= MOST_EDGES_AT_A_BOX,
  );
}
