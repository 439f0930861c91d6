import { spawn } from "node:child_process";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";

/** One run of a program. Seconds count from its start. */
export interface Measurement {
  seconds: number;
  /** Of all its threads together. */
  cpuSeconds: number;
  /** The most memory that the process had resident, in bytes. */
  memory: number;
  /** The progress log, as it arrived. */
  log: { seconds: number; text: string }[];
  /** The figures at the top of its JSON. */
  status: string | null;
  time: number | null;
  peak: number | null;
  lowerBound: number | null;
  baseTime: number | null;
  arena: number | null;
  bottleneck: number | null;
  /** Where its standard output is kept, and a hash of that. */
  outputFile: string;
  outputHash: string;
}

/** The program did not take its input. */
export class Refused extends Error {}

const BAD_INPUT = 2;
const NO_PLAN = 3;
const HEAD_BYTES = 4096;

export const hash = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

function readFigures(outputFile: string) {
  const output = readFileSync(outputFile);
  // A plan can be hundreds of megabytes long, and its figures come first.
  const head = output.subarray(0, HEAD_BYTES).toString();
  const member = (key: string) => new RegExp(`"${key}": ?"?(\\w+)`).exec(head)?.[1] ?? "null";
  const number = (key: string) => (member(key) === "null" ? null : Number(member(key)));
  return {
    status: member("status") === "null" ? null : member("status"),
    time: number("time"),
    peak: number("peak"),
    lowerBound: number("lower_bound"),
    baseTime: number("base_time"),
    arena: number("arena"),
    bottleneck: number("bottleneck"),
    outputFile,
    outputHash: hash(output),
  };
}

/** Runs programs one at a time, and none twice: figures that need the same run share it. */
export class Meter {
  private readonly done = new Map<string, Measurement>();

  constructor(
    private readonly launcher: string,
    private readonly folder: string,
    private readonly resume: boolean,
  ) {}

  /** With `afresh`, it runs even so: times are comparable only if they were taken side by side. */
  async measure(words: string[], afresh = false): Promise<Measurement> {
    // Files count by their contents, so a new build or another graph is never taken for an old one.
    const key = hash(words.map(identify).join("\n"));
    const record = join(this.folder, `${key}.record`);
    let result = afresh ? undefined : this.done.get(key);
    if (!result && !afresh && this.resume && existsSync(record)) {
      result = JSON.parse(readFileSync(record, "utf8")) as Measurement;
    }
    result ??= await this.run(words, join(this.folder, `${key}.json`));
    writeFileSync(record, JSON.stringify(result));
    this.done.set(key, result);
    return result;
  }

  private async run(words: string[], outputFile: string): Promise<Measurement> {
    const output = openSync(outputFile, "w");
    const began = performance.now();
    const elapsed = () => (performance.now() - began) / 1000;
    const child = spawn(this.launcher, words, { stdio: ["ignore", output, "pipe"] });
    const log: Measurement["log"] = [];
    if (child.stderr)
      createInterface(child.stderr).on("line", (text) => log.push({ seconds: elapsed(), text }));
    const [code] = await once(child, "close");
    const seconds = elapsed();
    closeSync(output);
    if (code !== 0 && code !== NO_PLAN) {
      const Failure = code === BAD_INPUT ? Refused : Error;
      throw new Failure(`${words.join(" ")} ended with ${code}:\n${log.map((line) => line.text).join("\n")}`);
    }
    const usage = /^peak memory (\d+), CPU seconds (\S+)$/.exec(log.pop()?.text ?? "");
    if (!usage) throw new Error(`${this.launcher} is out of date; ./run bench builds it`);
    return {
      seconds,
      cpuSeconds: Number(usage[2]),
      memory: Number(usage[1]),
      log,
      ...readFigures(outputFile),
    };
  }
}

function identify(word: string): string {
  if (!word.includes("/") || !existsSync(word)) return word;
  const companion = word.endsWith(".mjs") ? identify(word.replace(/mjs$/, "wasm")) : "";
  return hash(readFileSync(word)) + companion;
}

/** When the search first had a plan that takes at most `time`; by default, any plan. */
export function secondsToReach(run: Measurement, time = Number.POSITIVE_INFINITY): number | null {
  return run.log.find((line) => Number(/ s: time (\d+)/.exec(line.text)?.[1]) <= time)?.seconds ?? null;
}

/** When the graph had been read. */
export function secondsToRead(run: Measurement): number | null {
  return run.log.find((line) => line.text.endsWith(" s: searching"))?.seconds ?? null;
}
