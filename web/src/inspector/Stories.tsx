import { STORAGE } from "../model/copies";
import { formatMemory, formatNumber, formatPercent, formatSteps, formatTime } from "../model/format";
import { explainRecomputation } from "../model/liveness";
import type { PlanModel } from "../model/plan-model";
import { useWorkbench } from "../state/context";
import { CopyList, RunLink, RunName } from "./RunName";

const MOST_RESULTS = 8;

interface StoryProps {
  model: PlanModel;
  run: number;
}

function Step({ model, run }: StoryProps) {
  return (
    <span class="step-name">
      step {formatNumber(run + 1)} (<RunLink model={model} run={run} />)
    </span>
  );
}

export function PeakStory({ model, run }: StoryProps) {
  const { ground, focus } = useWorkbench();
  const { peak } = model.replay;
  const { resident } = model.graph;
  const spare = model.problem.budget - peak;
  const fileOrderPeak = ground.latest.value?.baseline.peak;
  return (
    <>
      <h3>The peak</h3>
      <p>
        Memory reaches {formatMemory(peak, model.graph)}{" "}
        {model.peakEvent === model.startEvent[run] ? "during" : "just after"} this step
        {spare === 0 && ", exactly the budget"}
        {spare < 0 && `, ${formatMemory(-spare, model.graph)} over the budget`}
        {spare > 0 &&
          model.problem.budget < Number.MAX_SAFE_INTEGER &&
          `, ${formatMemory(spare, model.graph)} under the budget`}
        .{resident > 0 && ` Of that, ${formatMemory(resident, model.graph)} is resident.`}
        {fileOrderPeak !== undefined &&
          ` Running everything once in file order takes ${formatMemory(fileOrderPeak, model.graph)}.`}
      </p>
      {model.recomputations.length > 0 && (
        <button type="button" class="link" onClick={focus.nextRecomputation}>
          See what is recomputed, and why
        </button>
      )}
    </>
  );
}

export function RecomputationStory({ model, run }: StoryProps) {
  const { focus } = useWorkbench();
  const why = explainRecomputation(model, run);
  if (!why) return null;
  const { droppedBy, gap, reader, wanted, bytes: size } = why;
  const { copies, graph } = model;
  const cost = model.duration(run);
  const held = gap && gap.highestMemory + size;
  const share = model.replay.time > 0 && model.lanes.length === 1 && cost / model.replay.time;
  return (
    <>
      <div class="story-heading">
        <h3>Why it runs again</h3>
        {model.recomputations.length > 1 && (
          <button
            type="button"
            class="link"
            aria-label="Next recomputation"
            onClick={focus.nextRecomputation}
          >
            Next
          </button>
        )}
      </div>
      <p>
        {copies.madeBy(run).length > 1 && (
          <>
            It runs for <CopyList model={model} copies={wanted} most={MOST_RESULTS} />.{" "}
          </>
        )}
        {droppedBy === undefined ? (
          "The earlier result is still held."
        ) : wanted.every((copy) => copies.kind[copy] === STORAGE.view) ? (
          <>
            The earlier view would have kept its storage alive. It was let go after{" "}
            <Step model={model} run={droppedBy} />.
          </>
        ) : (
          <>
            The earlier result was dropped after <Step model={model} run={droppedBy} />.{" "}
            {gap ? (
              <>
                That freed <b>{formatMemory(size, model.graph)}</b> over{" "}
                {formatSteps(gap.firstStep, gap.lastStep)} (time{" "}
                {model.span(model.end(droppedBy), model.replay.start[run])})
                {held !== undefined &&
                  held > model.problem.budget &&
                  `, where holding it would go ${formatMemory(held - model.problem.budget, model.graph)} over the budget`}
                .
              </>
            ) : (
              "No step starts between then and now."
            )}
          </>
        )}{" "}
        Making it again{" "}
        {reader !== undefined && (
          <>
            for <Step model={model} run={reader} />{" "}
          </>
        )}
        costs <b>{formatTime(cost, graph)}</b>
        {share !== false && `, ${formatPercent(share)} of the time`}.
      </p>
    </>
  );
}

export function ResultStory({ model, run }: StoryProps) {
  const { copies } = model;
  const made = copies.madeBy(run);
  const again = model.runsOf(model.plan.ops[run]).at(model.replay.repeat[run] + 1);
  if (made.length === 1) {
    return (
      <>
        <h3>Its result</h3>
        <p>
          <Fate model={model} copy={made[0]} />{" "}
          {again !== undefined && (
            <>
              Then it is dropped, and made again at <Step model={model} run={again} />.
            </>
          )}
        </p>
      </>
    );
  }
  return (
    <>
      <h3>Its {formatNumber(made.length)} results</h3>
      {made.slice(0, MOST_RESULTS).map((copy) => (
        <p key={copy}>
          <span class="name">{`${copies.mark(copy)} ${copies.shape(copy)}`.trim()}</span>,{" "}
          {formatMemory(copies.size(copy), model.graph)}. <Fate model={model} copy={copy} />
        </p>
      ))}
      {made.length > MOST_RESULTS && <p>And {formatNumber(made.length - MOST_RESULTS)} more.</p>}
      {again !== undefined && (
        <p>
          All are made again at <Step model={model} run={again} />.
        </p>
      )}
    </>
  );
}

/** Where a copy is stored, and for how long. */
function Fate({ model, copy }: { model: PlanModel; copy: number }) {
  const { copies, plan, problem } = model;
  const [run, kind, lastReader] = [copies.run[copy], copies.kind[copy], copies.freedBy[copy]];
  const shared = <RunName model={model} copy={copies.shares[copy]} />;
  return (
    <>
      {kind === STORAGE.view && <>It is a view of {shared}, and keeps that alive. </>}
      {kind === STORAGE.inPlace && <>It takes the storage of {shared} in place. </>}
      {kind === STORAGE.external && "The caller stores it. "}
      {lastReader < 0 ? (
        copies.isOutput(copy) ? (
          "It is an output, kept to the end."
        ) : (
          "It is held to the end."
        )
      ) : lastReader !== run ? (
        <>
          It is held until <Step model={model} run={lastReader} />, the last to read it.
        </>
      ) : plan.ops[run] === problem.output ? (
        "This is the graph's output."
      ) : (
        "Nothing reads it, so it is freed at once."
      )}
    </>
  );
}
