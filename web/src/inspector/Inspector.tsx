import { Facts } from "../controls/Facts";
import { STORAGE } from "../model/copies";
import { formatMemory, formatNumber, laneNumber, someOf } from "../model/format";
import type { PlanModel } from "../model/plan-model";
import { useWorkbench } from "../state/context";
import { InMemory } from "./InMemory";
import { CopyList, RunLink, RunName } from "./RunName";
import { PeakStory, RecomputationStory, ResultStory } from "./Stories";

const NAMED_COPIES = 6;

/** Explains the selection. */
export function Inspector({ model }: { model: PlanModel }) {
  const { focus } = useWorkbench();
  const selection = focus.selection.value;
  const run = focus.cursor.value;
  if (run === undefined) {
    const op = selection.kind === "op" ? selection.op : -1;
    return (
      <section class="inspector" aria-label="Selection">
        {op >= 0 && op < model.graph.size && (
          <div>
            <h3>
              <span class="name">{model.graph.name(op)}</span>{" "}
              <span class="hint">id {model.graph.ids[op]}</span>
            </h3>
            <p>This plan never runs it. Under Advanced, Require can ask for every operator.</p>
          </div>
        )}
      </section>
    );
  }
  const atPeak = selection.kind === "peak";
  const Story = atPeak ? PeakStory : model.isRecomputation(run) ? RecomputationStory : ResultStory;
  return (
    <section class="inspector" aria-label="Selection">
      <RunFacts model={model} run={run} />
      <div class="story">
        <Story model={model} run={run} />
      </div>
      <InMemory model={model} event={atPeak ? model.peakEvent : model.startEvent[run]} atPeak={atPeak} />
    </section>
  );
}

function RunFacts({ model, run }: { model: PlanModel; run: number }) {
  const { focus } = useWorkbench();
  const { graph, replay, plan, copies } = model;
  const memory = [replay.memoryBefore[run], replay.memoryDuring[run], replay.memoryAfter[run]].map((bytes) =>
    formatMemory(bytes, model.graph).replace(" ", "\u00a0"),
  );
  const lane = model.lanes.length > 1 ? `, lane ${laneNumber(replay.lane[run])}` : "";
  const made = copies.madeBy(run);
  const fresh = made.reduce(
    (sum, copy) => sum + (copies.kind[copy] === STORAGE.own ? copies.bytes[copy] : 0),
    0,
  );
  const list = (listed: ArrayLike<number>) => (
    <CopyList model={model} copies={listed} most={NAMED_COPIES} as={RunLink} />
  );
  return (
    <div>
      <h3 aria-live={focus.playing.value ? "off" : "polite"} aria-atomic="true">
        Step {formatNumber(run + 1)}: <RunName model={model} run={run} />{" "}
        <span class="hint">id {graph.ids[plan.ops[run]]}</span>
      </h3>
      <Facts
        facts={{
          Module: model.scope(run) !== "" && <span class="name">{model.scope(run)}</span>,
          Time: model.span(replay.start[run], model.end(run)) + lane,
          Memory: `${memory[0]} before, ${memory[1]} during, ${memory[2]} after`,
          Needs: `${formatMemory(model.scratchSize(run), model.graph)} scratch, ${formatMemory(fresh, model.graph)} ${made.length > 1 ? "results" : "result"}`,
          Shape: made.some(copies.shape) && <span class="name">{someOf(made, copies.shape)}</span>,
          Reads: list(copies.readBy(run)),
          Frees: list(copies.freedAfter(run)),
        }}
      />
    </div>
  );
}
