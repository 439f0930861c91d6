import type { Plan, Problem, Remat } from "remat";
import { pause } from "./pause";
import { axisOf } from "./plan-axis";
import { PlanModel } from "./plan-model";

const LONG_PLAN = 50_000;

export async function loadPlan(remat: Remat, problem: Problem, plan: Plan): Promise<PlanModel> {
  const replay = await remat.lifetimes(problem, plan);
  // For a long plan, receiving it, each index and drawing it get tasks of their own.
  const pauseIfLong = () => plan.ops.length > LONG_PLAN && pause();
  await pauseIfLong();
  const model = new PlanModel(problem, plan, replay);
  for (const index of [
    () => model.memory,
    () => model.lanes,
    () => model.runsOf(0),
    () => axisOf(model, "time"),
  ]) {
    await pauseIfLong();
    index();
  }
  await pauseIfLong();
  return model;
}
