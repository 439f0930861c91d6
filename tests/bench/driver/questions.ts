import { readdirSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Bench, need, SHARED } from "./bench";
import type { Measurement } from "./measure";
import { excess, megabytes, ratio, seconds, table, times, whole } from "./table";

const MODELS = join(SHARED, "graphs/models");

interface Point {
  budget: number;
  time: number;
  lower_bound: number;
}

const outputOf = (run: Measurement) => JSON.parse(readFileSync(run.outputFile, "utf8"));

/** Shows what `min-memory` and `sweep` cost on real models, and how close they come to their bounds. */
export async function leastAndCurve(bench: Bench): Promise<void> {
  const other = bench.options.against && resolve(need(bench.options.against));
  const models = bench.chosen(readdirSync(need(MODELS)).map((name) => ({ name })));
  await table(models, async ({ name }) => {
    const cells: Record<string, string> = { Model: name };
    for (const command of ["min-memory", "sweep"]) {
      const words = [command, join(MODELS, name), "--threads", "1"];
      const run = await bench.remat(words);
      cells[`${command} (CPU s)`] = seconds(run.cpuSeconds);
      if (other) {
        const theirs = await bench.otherBuild(other, words);
        cells[`${command}, over the other's`] = times(ratio(run.cpuSeconds, theirs.cpuSeconds));
      }
      const output = outputOf(run);
      if (command === "min-memory") {
        cells["Least budget over its bound"] = excess(run.peak, output.memory_bound.bytes);
      } else {
        const points = (output.points as Point[]).filter((point) => point.time <= 1.005 * point.lower_bound);
        cells["Points within 0.5% of their bounds"] = `${points.length} of ${output.points.length}`;
      }
    }
    return cells;
  });
}

/** Times each question on one kind of graph at three sizes, in both builds of the command. */
export async function questionsBySize(bench: Bench): Promise<void> {
  const commands = [["solve", "--budget", "20%"], ["min-memory"], ["sweep"]];
  const rows = commands.flatMap(([command = "", ...flags]) =>
    [3500, 35_000, 350_000].map((size) => ({ name: `${command} ${whole(size)}`, command, flags, size })),
  );
  await table(bench.chosen(rows), async ({ name, command, flags, size }) => {
    const words = [command, bench.graphFile(`generate attention --operators ${size}`), ...flags];
    const native = await bench.remat(words);
    const wasm = await bench.remat(words, "wasm");
    return {
      Row: name,
      "Native (CPU s)": seconds(native.cpuSeconds),
      "Native (MB)": megabytes(native.memory),
      "WebAssembly (CPU s)": seconds(wasm.cpuSeconds),
    };
  });
}
