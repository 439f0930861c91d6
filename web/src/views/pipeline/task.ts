import { computed, effect, untracked } from "@preact/signals";
import type { Partition, PartitionProblem, Remat } from "remat";
import { viewSettingsOf } from "../../state/context";
import type { Ground } from "../../state/problem-tasks";
import { Task } from "../../state/task";
import type { Workbench } from "../../state/workbench";
import { fingerprint, load, type Saved, save } from "./saved";
import { DEFAULTS, MAX_STAGES, VIEW } from "./settings";

const TYPING_PAUSE_MS = 200;

type Problem = PartitionProblem & { bandwidth?: number };

export interface Pipeline {
  problem: Problem;
  partition: Partition;
  /** Names the graph and settings. Missing for one from a snapshot, which has fresh costs but no bound. */
  question?: string;
}

/** A setting that the user has to change. Trying again would not help. */
export class SettingError extends Error {
  constructor(
    readonly setting: "bandwidth" | "stageBudget",
    message: string,
  ) {
    super(message);
  }
}

export function storeResult({ viewSettings }: Workbench, result: string) {
  viewSettings.value = { ...viewSettings.peek(), [VIEW]: { ...viewSettings.peek()[VIEW], result } };
}

type Typed = Pick<typeof DEFAULTS, "stages" | "bandwidth" | "stageBudget">;

async function makeProblem(remat: Remat, ground: Ground, typed: Typed): Promise<Problem> {
  const { graph, rule } = ground.problem;
  const read = typed.bandwidth === "" ? undefined : await remat.readBandwidth(graph, typed.bandwidth);
  const bandwidth = read?.bandwidth;
  if (read && bandwidth === undefined) throw new SettingError("bandwidth", read.diagnostics[0].message);
  const problem = { graph, rule, bandwidth, stages: Math.min(typed.stages, MAX_STAGES) };
  if (typed.stageBudget === "") return problem;
  const setup = await remat.makeProblem(ground.file, { budget: typed.stageBudget });
  if (setup.problem) return { ...problem, stageBudget: setup.problem.budget };
  throw new SettingError("stageBudget", setup.diagnostics.map(({ message }) => message).join("; "));
}

async function restore(remat: Remat, problem: Problem, saved: Saved): Promise<Pipeline | undefined> {
  const checked = await remat.checkPartition(problem, saved).catch(() => undefined);
  return checked && { problem, partition: { ...checked, curve: saved.curve } };
}

export function pipelineTask(workbench: Workbench): Task<Pipeline> {
  const { remat, inputs } = workbench;
  const settings = computed(() => viewSettingsOf(workbench, VIEW, DEFAULTS));
  const typed = computed(() => {
    const { stages, bandwidth, stageBudget } = settings.value;
    return JSON.stringify({ stages, bandwidth: bandwidth.trim(), stageBudget: stageBudget.trim() });
  });
  const [effort, seed] = [inputs.setting("effort"), inputs.setting("seed")];
  const graphMark = computed(() => {
    const graph = workbench.ground.value.value?.problem.graph;
    return graph && fingerprint(graph);
  });
  // Another graph's partition would only lengthen links.
  effect(() => {
    const mark = graphMark.value;
    const result = untracked(() => settings.value.result);
    if (mark && result && !load(result, 0)?.question.startsWith(`${mark} `)) storeResult(workbench, "");
  });

  const task = new Task<Pipeline>(() => {
    const ground = workbench.ground.value.value;
    if (!ground) return;
    const options = { effort: effort.value, seed: seed.value };
    const given: Typed = JSON.parse(typed.value);
    const question = [graphMark.value, ground.problem.rule, ...Object.values({ ...options, ...given })].join(
      " ",
    );
    return async ({ signal, publish, setProgress }) => {
      await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
      signal.throwIfAborted();
      const problem = await makeProblem(remat, ground, given);
      const saved = load(settings.peek().result, problem.graph.size);
      const restored = saved?.question === question && (await restore(remat, problem, saved));
      if (restored) return restored;
      const onResult = (partition: Partition) => {
        if (partition.stages.length > 0) publish({ problem, partition, question });
      };
      const partition = await remat.partition(problem, {
        ...options,
        signal,
        onResult,
        onProgress: setProgress,
      });
      return { problem, partition, question };
    };
  });
  effect(() => {
    const { question, partition } = (task.state.value !== "running" && task.value.value) || {};
    if (question && partition?.stages.length) storeResult(workbench, save(question, partition));
  });
  return task;
}
