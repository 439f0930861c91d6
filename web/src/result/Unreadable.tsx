import { batch } from "@preact/signals";
import type { Diagnostic, Origin } from "remat";
import { Notice } from "../controls/Notice";
import { SizeOffers } from "../input/SizeOffers";
import { asSentence } from "../model/format";
import { useWorkbench } from "../state/context";

/** Says why there is no problem to solve, and offers the ways on. */
export default function Unreadable({
  fault,
  origin,
  isBudget,
}: {
  fault: Diagnostic;
  origin?: Origin;
  isBudget: boolean;
}) {
  const { problemIsFixed } = useWorkbench();
  if (origin?.missingDims) return null;
  if (origin?.isPlan) return <PlanForGraph />;
  return (
    <Notice tone="error" actions={origin?.lacksSizes && !problemIsFixed && <SizeOffers origin={origin} />}>
      <b>The {isBudget ? "budget" : "graph"} cannot be read.</b> {fault.line > 0 && `Line ${fault.line}: `}
      {asSentence(fault.message)}
    </Notice>
  );
}

/** For an answer that was pasted where its graph had been. */
function PlanForGraph() {
  const workbench = useWorkbench();
  const { inputs, previous } = workbench;
  const moveIt = () => {
    const { content: ownOrder = "", origin } = inputs.source.value ?? {};
    if (!previous) return;
    // Emptied, it leaves no row in My graphs.
    if (origin === "typed") inputs.type("");
    workbench.open(previous);
    batch(() => {
      workbench.ownOrder.content.value = ownOrder;
      workbench.view.value = "check";
    });
  };
  // An order that the user wrote there must not be written over.
  const button = previous?.ownOrder === "" && workbench.canCheckOrders && (
    <button type="button" class="button primary" onClick={moveIt}>
      Check it against {previous.source.name || "the last graph"}
    </button>
  );
  return (
    <Notice tone="warning" actions={button}>
      <b>This is an order, not a graph.</b> Open its graph, and paste it under Check my order.
    </Notice>
  );
}
