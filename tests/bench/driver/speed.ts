import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import type { Remat } from "../../../wasm/src/index";
import { type Bench, need, type Row, SHARED } from "./bench";
import { type Measurement, secondsToReach, secondsToRead } from "./measure";
import { costs, PREFIX } from "./quality";
import {
  excess,
  type Figure,
  geometricMean,
  megabytes,
  note,
  ratio,
  seconds,
  table,
  times,
  verdict,
  whole,
} from "./table";

type Library = typeof import("../../../wasm/src/index");

export async function effort(bench: Bench): Promise<void> {
  const rows = bench.targets("published").filter((row) => row.name === "resnet50_train 25%");
  const levels = rows.flatMap((row) => ["quick", "", "thorough"].map((level) => ({ row, level })));
  await table(levels, async ({ row, level }) => {
    const normal = await bench.solve(row);
    const run = await bench.solve({ ...row, effort: level });
    return {
      Row: `${row.name}, ${level || "normal"}`,
      "Over target": excess(run.time, Number(row.time)),
      Seconds: seconds(run.seconds),
      "Against normal": times(ratio(run.seconds, normal.seconds)),
    };
  });
}

/** The CPU time of reading, solving and reporting a row through the JavaScript API, with its report. */
async function solveInLibrary(remat: Remat, row: Row, path: string) {
  const before = process.cpuUsage();
  const { file } = await remat.read(readFileSync(path));
  const { problem } = file ? await remat.makeProblem(file, { budget: row.budget }) : {};
  if (!problem) throw new Error(`${row.name} could not be read`);
  const solution = await remat.solve(problem);
  const report = await remat.report(problem, solution, "json");
  const { user, system } = process.cpuUsage(before);
  return { cpuSeconds: (user + system) / 1e6, report };
}

const stepsIn = (report: string) => JSON.stringify(JSON.parse(report).steps);

/** A page or a program keeps its planner, which compiles code once. The command starts Node and compiles each time. */
export async function webAssembly(bench: Bench): Promise<void> {
  const rows = bench.targets("models").map((row) => ({ ...row, threads: "1" }));
  const { createRemat }: Library = await import(pathToFileURL(need("build/package/index.js")).href);
  const remat = createRemat({ workers: 1 });
  const ratios: Record<"first" | "again" | "command", Figure[]> = { first: [], again: [], command: [] };
  await table(rows, async (row) => {
    const first = await solveInLibrary(remat, row, bench.graphFile(row.graph));
    const again = await solveInLibrary(remat, row, bench.graphFile(row.graph));
    const native = await bench.solve(row);
    const command = await bench.solve(row, "wasm");
    ratios.first.push(ratio(first.cpuSeconds, native.cpuSeconds));
    ratios.again.push(ratio(again.cpuSeconds, native.cpuSeconds));
    ratios.command.push(ratio(command.cpuSeconds, native.cpuSeconds));
    const sameSteps = stepsIn(again.report) === stepsIn(readFileSync(native.outputFile, "utf8"));
    return {
      Row: row.name,
      "Native (CPU s)": seconds(native.cpuSeconds),
      "API, first time": times(ratios.first.at(-1)),
      "API, again": times(ratios.again.at(-1)),
      Command: times(ratios.command.at(-1)),
      "Same plan": verdict(sameSteps && native.outputHash === command.outputHash),
    };
  });
  remat.close();
  const mean = (column: Figure[]) => times(geometricMean(column));
  note(
    `WebAssembly's CPU time over native, as geometric means: ${mean(ratios.first)} through the API the first time, ` +
      `${mean(ratios.again)} again, and ${mean(ratios.command)} for the command.`,
  );
}

export async function largest(bench: Bench): Promise<void> {
  const rows = bench.targets("scale").filter((row) => /^(tile|deep 9930$)/.test(row.name));
  const builds = rows.flatMap((row) => (["native", "wasm"] as const).map((build) => ({ row, build })));
  await table(builds, async ({ row, build }) => {
    const run = await bench.solve(row, build);
    return {
      Row: `${row.name}, ${build === "wasm" ? "WebAssembly" : build}`,
      "Started and read (s)": seconds(secondsToRead(run)),
      "First plan (s)": seconds(secondsToReach(run)),
      ...costs(run),
      "Same output as native": verdict(run.outputHash === (await bench.solve(row)).outputHash),
    };
  });
}

/** One wide graph, where order matters most, and one deep one, which needs recomputation. */
export function growthRows(operators: number): Row[] {
  const settings = { effort: "quick", require: "all" };
  const deep = {
    name: `attention ${whole(operators)}`,
    graph: `generate attention --operators ${operators}`,
  };
  const wide = {
    name: `tile ${whole(operators)}`,
    graph: `make tile ${PREFIX} ${operators}`,
    budget: "20.7GB",
  };
  return (existsSync(SHARED) ? [deep, wide] : [deep]).map((row) => ({ ...row, ...settings }));
}

export async function growth(bench: Bench): Promise<void> {
  const rows = [24_000, 240_000, 2_400_000].flatMap(growthRows);
  const smaller = new Map<string | undefined, Measurement>();
  await table(bench.chosen(rows), async (row) => {
    const run = await bench.solve(row);
    const family = row.name.split(" ")[0];
    const before = smaller.get(family);
    smaller.set(family, run);
    return {
      Row: row.name,
      "Over no recomputation": excess(run.time, run.baseTime),
      Seconds: seconds(run.seconds),
      "Time grew": times(ratio(run.seconds, before?.seconds)),
      MB: megabytes(run.memory),
      "Memory grew": times(ratio(run.memory, before?.memory)),
    };
  });
}

interface Kernel {
  name: string;
  real_time: number;
  time_unit: "ns" | "us" | "ms" | "s";
  items_per_second?: number;
}

export async function kernels(bench: Bench): Promise<void> {
  const program = need(bench.tool("remat_kernels"));
  const run = (...flags: string[]) => execFileSync(program, flags, { encoding: "utf8", stdio: "pipe" });
  const names = run("--benchmark_list_tests").trim().split("\n");
  await table(bench.chosen(names.map((name) => ({ name }))), async ({ name }) => {
    const report = run(`--benchmark_filter=^${name}$`, "--benchmark_format=json");
    const [kernel] = (JSON.parse(report) as { benchmarks: [Kernel] }).benchmarks;
    const milliseconds = kernel.real_time * { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3 }[kernel.time_unit];
    return {
      Kernel: name,
      Milliseconds: seconds(milliseconds),
      "Million items a second": seconds(ratio(kernel.items_per_second, 1e6)),
    };
  });
}
