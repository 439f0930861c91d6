import type { Graph, Problem } from "remat";
import { resultsOf } from "../model/copies";
import {
  formatCount,
  formatMemory,
  formatMemoryExact,
  formatNumber,
  formatTime,
  someOf,
} from "../model/format";
import { useWorkbench } from "../state/context";
import { GraphExplorer } from "../views/graph/GraphExplorer";

/** Beyond this nobody plans by hand, and the diagram's tooltips still give each operator's costs. */
const MOST_ROWS = 200;

const RULES = {
  additive: "While an operator runs, memory holds its scratch, its result and every result still needed.",
  overlap:
    "While an operator runs, memory holds its scratch and every result still needed; its own result counts once it ends.",
};

/** All that a reader needs to plan by hand, and nothing of any plan. */
export function Statement({ problem, withDiagram }: { problem: Problem; withDiagram: boolean }) {
  const palette = useWorkbench().palette.value;
  const { graph, budget, lanes, rule } = problem;
  const paint = { fill: palette.surface, stroke: palette.lineStrong };
  return (
    <>
      <p>
        <b>
          Find the fastest order that runs <Goal problem={problem} />
          {budget < Number.MAX_SAFE_INTEGER && ` within a memory of ${formatMemoryExact(budget, graph)}`}
          {lanes > 1 && ` on ${formatCount(lanes, "lane")}`}.
        </b>{" "}
        {RULES[rule]}
        {graph.resident > 0 && ` Resident data takes ${formatMemoryExact(graph.resident, graph)} throughout.`}
        {lanes > 1 && " Runs start in your order, each as soon as its inputs, a lane and the memory allow."}
      </p>
      <div class="statement">
        {graph.size <= MOST_ROWS && <Operators problem={problem} />}
        {withDiagram && (
          <div class="statement-diagram">
            <GraphExplorer
              view="graph"
              name="Graph"
              graph={graph}
              opensWhole
              look={({ ops }) => ({
                paint,
                note: ops.length === 1 ? `time ${formatTime(graph.timeCost[ops[0]], graph)}` : "",
              })}
            />
          </div>
        )}
      </div>
    </>
  );
}

function Goal({ problem: { graph, output, requireAll } }: { problem: Problem }) {
  const kept = Array.from(graph.outputs, (result) => graph.producer[result]);
  const targets = [...new Set(output === undefined ? kept : [output, ...kept])];
  if (requireAll || targets.length === 0) return <>every operator</>;
  return <span class="name">{someOf(targets, graph.name)}</span>;
}

/** With the bytes beneath where the short form is rounded, since an answer may hang on one. */
function Sizes({ sizes, graph }: { sizes: number[]; graph: Graph }) {
  const isRounded = sizes.some((size) => formatMemoryExact(size, graph) !== formatMemory(size, graph));
  return (
    <>
      {sizes.map((size) => formatMemory(size, graph)).join(" + ")}
      {isRounded && <div class="hint">{sizes.map(formatNumber).join(" + ")} bytes</div>}
    </>
  );
}

function Operators({ problem: { graph } }: { problem: Problem }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a region that scrolls must be in reach of the keyboard
    <section class="statement-table" aria-label="Operators" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {["Id", "Operator", "Reads", "Scratch", "Result", "Time"].map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Array.from(graph.ids, (id, op) => (
            <tr key={id}>
              <td>{id}</td>
              <td>
                <span class="name">{graph.name(op)}</span>
                {graph.once[op] === 1 && " (once)"}
              </td>
              <td class="name">{Array.from(graph.inputs(op), (input) => graph.name(input)).join(", ")}</td>
              <td>
                <Sizes sizes={[graph.runMem[op]]} graph={graph} />
              </td>
              <td>
                <Sizes
                  sizes={resultsOf(graph, op).map((result) => graph.resultBytes[result])}
                  graph={graph}
                />
              </td>
              <td>{formatTime(graph.timeCost[op], graph)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
