import { graphlib, layout } from "@dagrejs/dagre";
import type { Layout, LayoutRequest } from "./layout-messages";

function layOut({ sizes, edges }: LayoutRequest): Layout {
  const graph = new graphlib.Graph();
  graph.setGraph({ rankdir: "LR", nodesep: 16, edgesep: 10, ranksep: 44, marginx: 16, marginy: 16 });
  for (const [node, size] of sizes.entries()) graph.setNode(`n${node}`, { ...size });
  for (const [from, to] of edges) graph.setEdge(`n${from}`, `n${to}`, {});
  layout(graph);
  const { width = 0, height = 0 } = graph.graph();
  return {
    size: { width, height },
    boxes: sizes.map((size, node) => {
      const { x, y } = graph.node(`n${node}`);
      return { ...size, x: x - size.width / 2, y: y - size.height / 2 };
    }),
    bends: edges.map(([from, to]) => graph.edge(`n${from}`, `n${to}`).points.slice(1, -1)),
  };
}

addEventListener("message", ({ data }: MessageEvent<LayoutRequest>) => postMessage(layOut(data)));
