import { computed } from "@preact/signals";
import type { BufferFile, Buffers, Layout, PlanBuffers, Strategy } from "remat";
import type { PlanModel } from "../../model/plan-model";
import { readOptions } from "../../state/problem-tasks";
import { Task } from "../../state/task";
import type { Workbench } from "../../state/workbench";
import { type BufferSettings, bufferSettingsOf, poolRange } from "./settings";

export interface Allocation {
  strategy: Strategy;
  buffers: Required<Buffers>;
  layout: Layout;
  /** It is missing for a table of buffers. */
  plan?: PlanBuffers & {
    model: PlanModel;
    /** Each buffer holds this copy first, or has -1 if it holds none. */
    firstCopy: Int32Array;
  };
}

function firstCopies({ firstRun, copyBuffer }: PlanBuffers): Int32Array {
  const first = new Int32Array(firstRun.length).fill(-1);
  for (let copy = copyBuffer.length - 1; copy >= 0; copy--) {
    if (copyBuffer[copy] >= 0) first[copyBuffer[copy]] = copy;
  }
  return first;
}

/** Returns a signal that changes only with this setting. */
const settingOf = <Key extends keyof BufferSettings>(workbench: Workbench, key: Key) =>
  computed(() => bufferSettingsOf(workbench)[key]);

export function tableTask(workbench: Workbench) {
  const table = settingOf(workbench, "table");
  return new Task<BufferFile>(() => {
    const text = table.value;
    return text === "" ? undefined : ({ signal }) => workbench.remat.readBuffers(text, { signal });
  });
}

/**
 * The plan of a version 1 link or order is shown on a graph without marks, though its buffers follow them.
 * For such a plan, this returns the text from which to read them again.
 */
function textWithMarks({ inputs, ownOrder, reading, model, isStale }: Workbench) {
  const converted = ownOrder.verdict.latest.value?.file.graph;
  const hasLostMarks = inputs.settings.value.marks || (converted && converted === model.value?.graph);
  return hasLostMarks && !isStale.value ? reading.value.value?.content : undefined;
}

const allocationTask = (strategy: Strategy) => (workbench: Workbench) => {
  const { remat, inputs } = workbench;
  const table = workbench.keep(tableTask);
  const hasTable = computed(() => table.state.value !== "idle");
  const [alignment, range] = [settingOf(workbench, "alignment"), settingOf(workbench, "range")];
  const seed = inputs.setting("seed");
  const markedText = computed(() => textWithMarks(workbench));
  // A plan that is about to be bettered is not worth a long search.
  const effort = computed(() =>
    workbench.busy.value && !hasTable.value ? "quick" : inputs.settings.value.effort,
  );

  return new Task<Allocation>(() => {
    const given = table.value.value?.buffers;
    const model = hasTable.value ? undefined : workbench.model.value;
    const options = {
      strategy,
      alignment: alignment.value,
      ...(strategy === "pool" && { range: poolRange(range.value) }),
      ...(strategy === "offsets" && { effort: effort.value, seed: seed.value }),
    };
    const marked = markedText.value;
    const find = async (signal: AbortSignal, model: PlanModel) => {
      const reading = { ...readOptions(inputs.settings.peek()), version1: "allocation" } as const;
      const file = marked ? (await remat.read(marked, reading)).file : undefined;
      const problem = { ...model.problem, graph: file?.graph ?? model.graph };
      const runs = { ops: model.plan.ops.subarray(0, model.runCount), starts: model.replay.start };
      const found = await remat.planBuffers(problem, runs, { strategy, signal });
      return { buffers: found.buffers, plan: { ...found, model, firstCopy: firstCopies(found) } };
    };
    const subject = given
      ? async () => ({ buffers: given })
      : model && ((signal: AbortSignal) => find(signal, model));
    if (!subject) return;
    return async ({ signal, publish, setProgress: onProgress }) => {
      const found = { strategy, ...(await subject(signal)) };
      const onResult = (layout: Layout) => publish({ ...found, layout });
      return {
        ...found,
        layout: await remat.allocate(found.buffers, { ...options, signal, onProgress, onResult }),
      };
    };
  });
};

export const ALLOCATION_TASKS = {
  offsets: allocationTask("offsets"),
  pool: allocationTask("pool"),
  slots: allocationTask("slots"),
};

export type AllocationTasks = Record<Strategy, Task<Allocation>>;
