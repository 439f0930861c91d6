import type { Diagnostic } from "../engine/diagnostic.js";
import type { CallOptions, Engine } from "../engine/engine.js";
import type { Plan, Problem } from "./plan.js";
import type { Solution, SweepPoint } from "./solve.js";

export type ReportFormat = "text" | "json" | "csv" | "dot" | "trace" | "ops";

export interface ReportOptions extends CallOptions {
  /** For a plan from `readPlan`, pass the flaw in its text, which "text" and "json" then give as the verdict. */
  flaw?: Diagnostic;
}

export interface ReportApi {
  /** Writes a solution, any plan or a sweep as the command does. A sweep has only "text", "json" and "csv". */
  report(
    problem: Problem,
    result: Solution | Plan | readonly SweepPoint[],
    format: ReportFormat,
    options?: ReportOptions,
  ): Promise<string>;
}

export function reportApi(engine: Engine): ReportApi {
  return {
    async report(problem, result, format, options) {
      const subject = Array.isArray(result) ? "points" : "ops" in result ? "plan" : "solution";
      const args = { ...problem, [subject]: result, format, flaw: options?.flaw };
      return engine.call("report", args, options);
    },
  };
}
