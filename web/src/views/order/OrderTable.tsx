import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { useSize } from "../../controls/use-size";
import { clamp } from "../../draw/scale";
import { CopyList, RunName } from "../../inspector/RunName";
import { countBelow } from "../../model/bisect";
import { formatMemory, formatNumber, laneNumber } from "../../model/format";
import type { PlanModel } from "../../model/plan-model";
import { useWorkbench } from "../../state/context";
import { type LiveList, liveLists } from "./live-lists";
import { ROW_HEIGHT, RowScroll } from "./scrolling";

const NAMED_COPIES = 8;

/** Times in the table tell apart runs that take a tenth of the mean. */
const timeStep = ({ replay, runCount }: PlanModel) => replay.time / runCount / 10;

interface OrderTableProps {
  model: PlanModel;
  /** The runs to list, ascending. Without it, all. */
  runs?: Int32Array;
}

/** Only the rows in sight exist. They stay put while an empty box scrolls behind them. */
export function OrderTable({ model, runs }: OrderTableProps) {
  const { focus, isStale } = useWorkbench();
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const { height } = useSize(scroller);
  const [scrollTop, setScrollTop] = useState(0);
  const rowCount = runs?.length ?? model.runCount;
  const scroll = new RowScroll(rowCount, Math.max(height - ROW_HEIGHT, 0));
  const cursor = focus.cursor.value;
  const cursorRow = runs ? countBelow(runs, cursor ?? 0) : (cursor ?? 0);
  const runIn = (row: number) => runs?.[row] ?? row;

  useLayoutEffect(() => {
    if (!scroller.current || height === 0) return;
    scroller.current.scrollTop = scroll.reveal(Math.min(cursorRow, rowCount - 1), scroller.current.scrollTop);
    setScrollTop(scroller.current.scrollTop);
  }, [cursorRow, rowCount, height]);

  const top = scroll.topRow(scrollTop);
  const first = Math.floor(top);
  const pageRows = Math.floor(scroll.viewHeight / ROW_HEIGHT);
  const steps = Array.from({ length: Math.min(pageRows + 2, rowCount - first) }, (_, i) => runIn(first + i));
  const live = liveLists(model, steps, NAMED_COPIES);
  const scopes = steps.map(model.scope);
  // The first row may be nearly out of sight, under the heading.
  const leads = (index: number) => index <= Math.round(top - first) || scopes[index] !== scopes[index - 1];
  const continues = (index: number) => scopes[index] === scopes[index + 1];

  const onKeyDown = (event: KeyboardEvent) => {
    const moves = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -pageRows,
      PageDown: pageRows,
      Home: -rowCount,
      End: rowCount,
    };
    const by = (moves as Record<string, number | undefined>)[event.key];
    if (by === undefined) return;
    event.preventDefault();
    // A cursor that the search has left out lies just above its row.
    const from = by > 0 && runIn(cursorRow) !== cursor ? cursorRow - 1 : cursorRow;
    focus.selectRun(runIn(clamp(from + by, 0, rowCount - 1)));
  };

  return (
    <div class={model.graph.hasScopes ? "order-table has-modules" : "order-table"} inert={isStale.value}>
      <div
        ref={scroller}
        class="order-scroller"
        onScroll={(event) => setScrollTop(event.currentTarget.scrollTop)}
      >
        <div style={{ height: `${scroll.contentHeight + ROW_HEIGHT}px` }}>
          <div
            class="order-window"
            style={{ height: `${Math.min(height, scroll.contentHeight + ROW_HEIGHT)}px` }}
          >
            <table
              // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: its rows are selected
              role="grid"
              aria-label="Order"
              aria-rowcount={rowCount + 1}
              aria-activedescendant={
                cursor !== undefined && steps.includes(cursor) ? `${id}-${cursor}` : undefined
              }
              tabIndex={0}
              onKeyDown={onKeyDown}
            >
              <Heading model={model} />
              <tbody style={{ translate: `0 ${(first - top) * ROW_HEIGHT}px` }}>
                {steps.map((run, index) => (
                  <tr
                    key={run}
                    id={`${id}-${run}`}
                    aria-rowindex={first + index + 2}
                    aria-selected={run === cursor}
                    class={continues(index) ? "continues" : undefined}
                    onClick={() => focus.selectRun(run)}
                  >
                    <Cells model={model} run={run} live={live[index]} leads={leads(index)} />
                  </tr>
                ))}
              </tbody>
            </table>
          </div>
        </div>
      </div>
    </div>
  );
}

function Heading({ model }: { model: PlanModel }) {
  const parallel = model.lanes.length > 1;
  const widthFor = (text: string, least: number) => ({
    width: `calc(${Math.max(text.length, least)}ch + var(--cell-padding))`,
  });
  const timeWidth = widthFor(model.moment(model.replay.time, timeStep(model)), parallel ? 6 : 9);
  return (
    <thead>
      <tr aria-rowindex={1}>
        <th class="number" style={widthFor(formatNumber(model.runCount), 5)}>
          Step
        </th>
        {model.graph.hasScopes && <th class="module">Module</th>}
        <th>Operator</th>
        {parallel && <th class="number lane">Lane</th>}
        <th class="number start" style={timeWidth}>
          Start
        </th>
        <th class="live">Live before</th>
        <th class={model.problem.rule === "overlap" ? "number memory with-after" : "number memory"}>
          Memory during
        </th>
        <th class="freed">Freed after</th>
        <th class="number end" style={timeWidth}>
          {parallel ? "Finish" : "Total time"}
        </th>
      </tr>
    </thead>
  );
}

interface CellsProps {
  model: PlanModel;
  run: number;
  live: LiveList;
  /** Whether it is the first row, of those in sight, of a stretch in one module. */
  leads: boolean;
}

function Cells({ model, run, live, leads }: CellsProps) {
  const { replay, graph, plan } = model;
  const moment = (time: number) => model.moment(time, timeStep(model));
  const isLong = live.count > NAMED_COPIES;
  return (
    <>
      <td class="number">{formatNumber(run + 1)}</td>
      {graph.hasScopes && (
        <td class="module" title={model.scope(run)}>
          <span class={leads ? "name" : "visually-hidden"}>{model.scope(run) || "–"}</span>
        </td>
      )}
      <td>
        <RunName model={model} run={run} /> <span class="hint">#{graph.ids[plan.ops[run]]}</span>
      </td>
      {model.lanes.length > 1 && <td class="number">{laneNumber(replay.lane[run])}</td>}
      <td class="number start">{moment(replay.start[run])}</td>
      <td class="live">
        {isLong && <span class="hint">{formatNumber(live.count)}, newest first: </span>}
        <CopyList
          model={model}
          copies={isLong ? live.copies.toReversed() : live.copies}
          most={NAMED_COPIES}
        />
      </td>
      <td class="number">
        <MemoryTag model={model} run={run} /> {formatMemory(replay.memoryDuring[run], model.graph)}
      </td>
      <td class="freed">
        <CopyList model={model} copies={model.copies.freedAfter(run)} most={NAMED_COPIES} />
      </td>
      <td class="number end">{moment(model.end(run))}</td>
    </>
  );
}

function MemoryTag({ model: { replay, problem }, run }: { model: PlanModel; run: number }) {
  const during = replay.memoryDuring[run];
  // Only under the overlap rule can a run's finish add to memory.
  const highest = problem.rule === "overlap" ? Math.max(during, replay.memoryAfter[run]) : during;
  const isOver = highest > problem.budget;
  if (!isOver && highest !== replay.peak) return null;
  return (
    <span class={isOver ? "tag over" : "tag"}>
      {isOver ? "over" : "peak"}
      {highest > during && during <= problem.budget && (
        <>
          {" after"}
          <span class="after">: {formatMemory(highest, problem.graph)}</span>
        </>
      )}
    </span>
  );
}
