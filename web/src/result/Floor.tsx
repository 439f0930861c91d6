import { Fragment } from "preact";
import type { Graph, MemoryBound, Plan, Problem } from "remat";
import { useAsync } from "../controls/use-async";
import { resultMark } from "../model/copies";
import {
  formatMemory,
  formatMemoryCount,
  formatMemoryDown,
  formatNumber,
  LEAST_WITH_UNIT,
} from "../model/format";
import { useWorkbench } from "../state/context";

const NAMED_TENSORS = 6;

/** Goes on from "Every plan needs …": the operator, the module and the tensors of a bound or a plan's peak. */
export function Floor({ problem, place }: { problem: Problem; place: MemoryBound | Plan }) {
  const { remat } = useWorkbench();
  const found = useAsync(place, () =>
    remat.memoryFloor({ ...problem, budget: Number.POSITIVE_INFINITY }, place),
  );
  const { op, module = "", tensors = new Int32Array() } = (found?.input === place && found.value) || {};
  const { graph } = problem;
  const isBound = "bytes" in place;
  const scratch = op === undefined ? 0 : graph.runMem[op];
  // A bound may rest on more than the tensors that it can name.
  const named = tensors.reduce((sum, result) => sum + graph.resultBytes[result], graph.resident + scratch);
  const others = isBound && op !== undefined ? place.bytes - named : 0;
  const besides = [
    scratch > 0 && `${formatMemory(scratch, graph)} of scratch`,
    others > 0 && `at least ${formatMemoryDown(others, graph)} of other results`,
    graph.resident > 0 && `${formatMemory(graph.resident, graph)} resident`,
  ].filter(Boolean);
  return (
    <>
      {op !== undefined && (
        <>
          {" at "}
          <b class="name">{graph.name(op)}</b> (id {graph.ids[op]})
        </>
      )}
      {module && (
        <>
          {" in "}
          <b class="name">{module}</b>
        </>
      )}
      {tensors.length > 0 && (isBound ? ", where it must hold " : ", where it holds ")}
      {Array.from(tensors.subarray(0, NAMED_TENSORS), (result, index) => (
        <Fragment key={result}>
          {index > 0 && ", "}
          <Tensor graph={graph} result={result} />
        </Fragment>
      ))}
      {tensors.length > NAMED_TENSORS && ` and ${formatNumber(tensors.length - NAMED_TENSORS)} more`}
      {besides.length > 0 && `, with ${besides.join(" and ")}`}
    </>
  );
}

function Tensor({ graph, result }: { graph: Graph; result: number }) {
  const bytes = graph.resultBytes[result];
  // Beside a shape, a bare number would read as part of it.
  const size =
    graph.shape(result) && bytes < LEAST_WITH_UNIT
      ? formatMemoryCount(bytes, graph)
      : formatMemory(bytes, graph);
  const details = [graph.shape(result), size].filter(Boolean);
  return (
    <>
      <span class="name">{graph.name(graph.producer[result]) + resultMark(graph, result)}</span> (
      {details.join(", ")})
    </>
  );
}
