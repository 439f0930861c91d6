import { computed, type ReadonlySignal, signal } from "@preact/signals";
import type { Plan, PlanFile, Problem, Remat } from "remat";
import { loadPlan } from "../model/load-plan";
import type { PlanModel } from "../model/plan-model";
import { type Inputs, isBlank } from "./inputs";
import type { Setup } from "./problem-tasks";
import { Task } from "./task";

export interface Verdict {
  file: PlanFile;
  /** It is missing when the text could not be read. */
  model?: PlanModel;
  /** This is the plan, if a search can start from it: it breaks no rule of the problem but the budget. */
  start?: Plan;
}

/** Holds the user's own plan, and the replay's verdict on it. */
export class OwnOrder {
  readonly content = signal<string | Uint8Array>("");
  readonly isBlank = computed(() => isBlank(this.content.value));
  readonly verdict: Task<Verdict>;

  /** With `onLanes`, an order that gives no starts is scheduled; otherwise its runs follow one another. */
  constructor(remat: Remat, inputs: Inputs, setup: Task<Setup>, onLanes: ReadonlySignal<boolean>) {
    this.verdict = new Task<Verdict>(() => {
      const content = this.content.value;
      const problem = setup.value.value?.problem;
      if (!problem || this.isBlank.value) return;
      const schedules = problem.lanes > 1 && onLanes.value;
      return async ({ signal }) => {
        await inputs.settle(signal);
        return judge(remat, problem, await remat.readPlan(problem, content), schedules);
      };
    });
  }
}

async function judge(remat: Remat, problem: Problem, file: PlanFile, schedules: boolean): Promise<Verdict> {
  if (!file.plan) return { file };
  const { lanes = problem.lanes, graph = problem.graph } = file;
  const asMade = { ...problem, lanes, graph };
  const plan =
    schedules && !file.plan.starts && lanes > 1 ? await remat.schedule(asMade, file.plan) : file.plan;
  const model = await loadPlan(remat, asMade, plan);
  const { violation } = await remat.replay({ ...problem, budget: Number.POSITIVE_INFINITY }, plan);
  return { file, model, start: violation ? undefined : plan };
}
