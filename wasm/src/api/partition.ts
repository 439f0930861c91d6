import type { Diagnostic } from "../engine/diagnostic.js";
import type { Engine } from "../engine/engine.js";
import type { Graph } from "../engine/graph.js";
import type { CallOptions, SearchOptions } from "../engine/options.js";
import type { MemoryRule } from "./plan.js";
import type { Status } from "./solve.js";

/** Every operator of the graph is placed, whatever its output is. */
export interface PartitionProblem {
  graph: Graph;
  /** No more than this many stages may be used. */
  stages: number;
  /**
   * Give text such as "25 GB/s" for a graph with a time unit, or bytes for each unit of time, from 1e-18 to 1e18.
   * Without one, transfers are free.
   */
  bandwidth?: number | string;
  /**
   * Each stage has this much memory. It holds all that it receives when it starts, and all that it sends when
   * it ends.
   */
  stageBudget?: number;
  /** It matters only with a stage budget, and is "additive" by default. */
  rule?: MemoryRule;
  /** It matters only with a stage budget, and is true by default. */
  recompute?: boolean;
}

export interface PipelineStage {
  /** The operators are in ascending order. */
  ops: Int32Array;
  /** Running each of them once takes this long. */
  compute: number;
  /** The repeats in its plan take this long. */
  recompute: number;
  /** These two count bytes. */
  received: number;
  sent: number;
  /** The cost is compute + recompute + (received + sent) / bandwidth. */
  cost: number;
  /** With a stage budget, these give its runs in order, and their peak. */
  plan?: Int32Array;
  peak?: number;
}

export interface CurvePoint {
  stages: number;
  bottleneck: number;
}

export interface Partition {
  /** "optimal" means that no partition has a lower bottleneck. Only a stage budget can leave none at all. */
  status: Status;
  /** The stages are in pipeline order. There are none for "infeasible" and "unknown". */
  stages: PipelineStage[];
  /** This is the highest cost of a stage, so the pipeline finishes one item in this time. */
  bottleneck: number;
  /** This is the sum of the stages' costs, which one item takes to pass through. */
  latency: number;
  /** No valid partition has a lower bottleneck. */
  lowerBound: number;
  /** If there are stages, this is the bottleneck less the bound, as a share of the bottleneck. */
  gap?: number;
  /** The curve gives the least bottleneck found for fewer and more stages, without regard to a stage budget. */
  curve: CurvePoint[];
  /** If an operator does not fit the stage budget even alone, and so makes it "infeasible", this is it. */
  tooLarge?: number;
}

/** Names stages by their operators. With a stage budget, each runs its `plan`, or else its `ops` in the order given. */
export interface GivenStages {
  stages: readonly { ops: Int32Array | readonly number[]; plan?: Int32Array | readonly number[] }[];
}

export type PartitionFormat = "text" | "json" | "csv" | "dot";

export interface Bandwidth {
  /** This many bytes pass in one unit of the graph's time. It is missing when there are errors. */
  bandwidth?: number;
  /** This tells people how the text was understood, as in "25 GB/s (25 B per ns)". */
  meaning?: string;
  diagnostics: Diagnostic[];
}

export interface PartitionApi {
  /** Reads text as `PartitionProblem` takes it. Bad input comes back as diagnostics. */
  readBandwidth(graph: Graph, text: string, options?: CallOptions): Promise<Bandwidth>;
  /** Cuts the graph into pipeline stages with the least bottleneck. */
  partition(problem: PartitionProblem, options?: SearchOptions<Partition>): Promise<Partition>;
  /** Works out the costs of stages chosen elsewhere, without a bound or a curve. Rejects if they break a rule. */
  checkPartition(
    problem: PartitionProblem,
    partition: GivenStages,
    options?: CallOptions,
  ): Promise<Partition>;
  /** Writes a partition as the command does. */
  reportPartition(
    problem: PartitionProblem,
    partition: Partition,
    format: PartitionFormat,
    options?: CallOptions,
  ): Promise<string>;
}

const asArgs = (problem: PartitionProblem) => ({
  ...problem,
  bandwidthText: typeof problem?.bandwidth === "string" ? problem.bandwidth : undefined,
});

export function partitionApi(engine: Engine): PartitionApi {
  return {
    readBandwidth: (graph, input, options) => engine.call("readBandwidth", { graph, input }, options),
    partition: (problem, options) => engine.search("partition", asArgs(problem), options),
    checkPartition: (problem, partition, options) =>
      engine.call("checkPartition", { ...asArgs(problem), partition }, options),
    reportPartition: (problem, partition, format, options) =>
      engine.call("reportPartition", { ...asArgs(problem), partition, format }, options),
  };
}
