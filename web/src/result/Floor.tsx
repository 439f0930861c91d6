import { Fragment } from "preact";
import type { Graph, MemoryBound, Problem } from "remat";
import { useAsync } from "../controls/use-async";
import { resultMark } from "../model/copies";
import { formatMemory, formatNumber } from "../model/format";
import { useWorkbench } from "../state/context";

const NAMED_TENSORS = 6;

/** Goes on from "Every plan needs …": the operator, the module and the tensors that set the floor. */
export function Floor({ problem, bound }: { problem: Problem; bound: MemoryBound }) {
  const { remat } = useWorkbench();
  const found = useAsync(bound, (place) => remat.memoryFloor(problem, place));
  const { module = "", tensors = new Int32Array() } = (found?.input === bound && found.value) || {};
  const { graph } = problem;
  const { op } = bound;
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
      {tensors.length > 0 && ", where it must hold "}
      {Array.from(tensors.subarray(0, NAMED_TENSORS), (result, index) => (
        <Fragment key={result}>
          {index > 0 && ", "}
          <Tensor graph={graph} result={result} />
        </Fragment>
      ))}
      {tensors.length > NAMED_TENSORS && ` and ${formatNumber(tensors.length - NAMED_TENSORS)} more`}
      {graph.resident > 0 && `, with ${formatMemory(graph.resident, graph)} resident`}
    </>
  );
}

function Tensor({ graph, result }: { graph: Graph; result: number }) {
  const details = [graph.shape(result), formatMemory(graph.resultBytes[result], graph)].filter(Boolean);
  return (
    <>
      <span class="name">{graph.name(graph.producer[result]) + resultMark(graph, result)}</span> (
      {details.join(", ")})
    </>
  );
}
