import type { ComponentChildren } from "preact";
import { useMemo, useRef } from "preact/hooks";
import type { Graph } from "remat";
import { Facts } from "../../controls/Facts";
import { Notice, Placeholder } from "../../controls/Notice";
import { Segmented } from "../../controls/Segmented";
import { useAsync } from "../../controls/use-async";
import { resultsOf } from "../../model/copies";
import { formatCount, formatMemory, formatTime, messageOf, someOf } from "../../model/format";
import type { PlanModel } from "../../model/plan-model";
import { useViewSettings, useWorkbench } from "../../state/context";
import { blockDiagram, pathTo } from "./blocks";
import { DiagramChart } from "./DiagramChart";
import {
  type Diagram,
  type DiagramNode,
  MAX_NODES,
  type Network,
  neighbourhoodDiagram,
  opNetwork,
  runNetwork,
  wholeDiagram,
} from "./diagram";
import { type NodeLook, nodeSize } from "./drawing";
import { findGrouping, type Grouping } from "./grouping";
import { layOut } from "./layout";

interface GraphExplorerProps {
  /** The id of the view, under which the open block and the scope are kept. */
  view: string;
  /** Names the picture in the Export menu. */
  name: string;
  graph: Graph;
  /** Draws this plan's runs in place of the operators. */
  copiesOf?: PlanModel;
  look: (node: DiagramNode) => NodeLook;
  /** Shows all of the diagram at first, however small that makes it. */
  opensWhole?: boolean;
  /** For the start of the toolbar. */
  children?: ComponentChildren;
}

const makeGroupingCache = () => new WeakMap<Graph, Grouping>();

/** Any graph as a diagram: by its modules, whole if it is small, or else by blocks or around the selection. */
export function GraphExplorer({
  view,
  name,
  graph,
  copiesOf,
  look,
  opensWhole,
  children,
}: GraphExplorerProps) {
  const workbench = useWorkbench();
  const { focus, remat } = workbench;
  const [settings, change] = useViewSettings(view, { nearby: false as boolean, block: 0 });
  const network = useMemo(() => (copiesOf ? runNetwork(copiesOf) : opNetwork(graph)), [graph, copiesOf]);
  const isLarge = network.size > MAX_NODES;
  const canGroup = !copiesOf && (isLarge || graph.hasScopes);
  const scope = canGroup && !settings.nearby ? "blocks" : isLarge ? "nearby" : "whole";

  const groupings = workbench.keep(makeGroupingCache);
  const found = useAsync(scope === "blocks" ? graph : undefined, async () => {
    groupings.set(graph, groupings.get(graph) ?? (await findGrouping(remat, graph)));
  });
  const grouping = scope === "blocks" ? groupings.get(graph) : undefined;
  const block = grouping?.parent[settings.block] === undefined ? 0 : settings.block;

  const selection = focus.selection.value;
  const cursor = focus.cursor.value;
  const selectedOp = selection.kind === "op" ? selection.op : workbench.model.value?.plan.ops[cursor ?? -1];
  const isSelected = (node: DiagramNode) =>
    node.run === undefined ? node.ops.includes(selectedOp ?? -1) : node.run === cursor;

  const whole = useMemo(() => (scope === "whole" ? wholeDiagram(network) : undefined), [scope, network]);
  const opened = useMemo(() => grouping && { grouping, block }, [grouping, block]);
  const blocks = useAsync(opened, (open) => blockDiagram(graph, open.grouping, open.block));
  const nearby = useNeighbourhood(
    scope === "nearby" ? network : undefined,
    copiesOf ? cursor : selectedOp,
    isSelected,
  );
  const diagram = nearby ?? whole ?? (blocks?.input === opened ? blocks?.value : undefined);
  const placed = useAsync(diagram, ({ nodes, edges }, signal) =>
    layOut({ sizes: nodes.map(nodeSize), edges }, signal),
  );

  const pick = (node: DiagramNode) => {
    if (node.block !== undefined) change({ block: node.block });
    else if (node.run !== undefined) focus.selectRun(node.run);
    else focus.selectOp(node.ops[0]);
  };
  const error = (scope === "blocks" && found?.error) || placed?.error;
  const current = placed?.input === diagram;
  // The last picture stays while the next is laid out, unless it is of another graph or plan.
  const drawn = useRef<Network>(undefined);
  if (current) drawn.current = network;
  const shown = drawn.current === network && placed?.value && { diagram: placed.input, layout: placed.value };
  return (
    <>
      <div class="toolbar">
        {children}
        {canGroup && (
          <Segmented
            label="Scope"
            options={{
              blocks: graph.hasScopes ? "Modules" : "Blocks",
              nearby: isLarge ? "Around the selection" : "All operators",
            }}
            value={settings.nearby ? "nearby" : "blocks"}
            onChange={(value) => change({ nearby: value === "nearby" })}
          />
        )}
        {grouping && <Breadcrumbs grouping={grouping} block={block} open={(block) => change({ block })} />}
        {scope === "nearby" && <span class="hint">+ marks a node with more neighbours</span>}
        {diagram && diagram.omittedEdges > 0 && (
          <span class="hint">{formatCount(diagram.omittedEdges, "long edge")} not drawn</span>
        )}
      </div>
      {error ? (
        <Notice tone="error">The graph could not be laid out: {messageOf(error)}</Notice>
      ) : (
        <div class="diagram-area" aria-busy={!diagram || !current}>
          {shown && shown.diagram.nodes.length > 0 ? (
            <DiagramChart
              name={name}
              opensWhole={opensWhole}
              scene={{
                ...shown,
                looks: shown.diagram.nodes.map(look),
                selected: shown.diagram.nodes.findIndex(isSelected),
              }}
              tooltip={(node) => <NodeTip graph={graph} node={node} grouping={grouping} />}
              onPick={pick}
            />
          ) : (
            <Placeholder>Laying out the graph…</Placeholder>
          )}
        </div>
      )}
    </>
  );
}

/** Moves only when the selection reaches its rim, so that the picture holds still while stepping. */
function useNeighbourhood(
  network: Network | undefined,
  selected: number | undefined,
  isSelected: (node: DiagramNode) => boolean,
) {
  const last = useRef<{ network: Network; centre: number; diagram: Diagram }>(undefined);
  if (!network) return undefined;
  const kept = last.current?.network === network ? last.current : undefined;
  const centre =
    selected !== undefined && selected >= 0 && selected < network.size ? selected : (kept?.centre ?? 0);
  if (
    kept &&
    (kept.centre === centre || kept.diagram.nodes.some((node) => isSelected(node) && !node.hasMore))
  ) {
    return kept.diagram;
  }
  last.current = { network, centre, diagram: neighbourhoodDiagram(network, centre) };
  return last.current.diagram;
}

interface BreadcrumbsProps {
  grouping: Grouping;
  block: number;
  open: (block: number) => void;
}

function Breadcrumbs({ grouping, block, open }: BreadcrumbsProps) {
  return (
    <nav class="breadcrumbs" aria-label="Open blocks">
      {pathTo(grouping, block).map((step) => (
        <button
          key={step}
          type="button"
          class={step === block ? undefined : "link"}
          aria-current={step === block}
          onClick={() => open(step)}
        >
          {grouping.title(step)}
        </button>
      ))}
    </nav>
  );
}

function NodeTip({ graph, node, grouping }: { graph: Graph; node: DiagramNode; grouping?: Grouping }) {
  const [op] = node.ops;
  const results = resultsOf(graph, op);
  const describe = (result: number) =>
    `${graph.shape(result)} ${formatMemory(graph.resultSize[result], graph)}`.trim();
  const facts =
    node.block === undefined
      ? {
          Id: graph.ids[op],
          Module: graph.scope(op) || false,
          [results.length > 1 ? "Results" : "Result"]: someOf(results, describe, "; "),
          Scratch: formatMemory(graph.runMem[op], graph),
          Time: formatTime(graph.timeCost[op], graph),
        }
      : {
          ...grouping?.facts(node.block),
          First: <span class="name">{graph.name(op)}</span>,
          Last: <span class="name">{graph.name(node.ops[node.ops.length - 1])}</span>,
        };
  return (
    <>
      <b class="name">{node.title + (node.suffix ?? "")}</b>
      <Facts facts={facts} />
    </>
  );
}
