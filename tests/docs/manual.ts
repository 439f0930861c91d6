import { readdirSync, readFileSync } from "node:fs";
import { expect } from "vitest";
import { run } from "../package/outside.js";
import { inProject } from "../wasm/support.js";

export const GUIDES = readdirSync(inProject("docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);
/** These need PyTorch's environment, so the Python tests run them. */
export const PYTHON_GUIDES = ["docs/python.md", "docs/pytorch.md", "docs/onnx.md"];
/** pytest runs these, and compares the training with eager's. */
export const RECIPES = ["docs/training.md", "docs/floor.md"];

export interface Example {
  language: string;
  /** The name after the language: the block is an input file, not a program. */
  file?: string;
  text: string;
}

export function textOf(page: string): string {
  return readFileSync(inProject(page), "utf8");
}

export function examplesIn(page: string): Example[] {
  return [...textOf(page).matchAll(/^```(\S*)(?: (\S+))?\n(.*?)^```$/gms)].map(
    ([, language, file, text]) => ({
      language,
      file,
      text,
    }),
  );
}

export function shell(folder: string, script: string): Promise<string> {
  return run(folder, "bash", "-ec", `PATH=$0:$PATH\n${script}`, inProject("build/bin"));
}

/** Each `$` line must print the lines under it, where `…` stands for any. One with none must succeed. */
export async function expectTranscript(folder: string, transcript: string): Promise<void> {
  for (const part of transcript.split(/^\$ /m).slice(1)) {
    const [command, ...lines] = part.trimEnd().split("\n");
    if (lines.length === 0) {
      await shell(folder, command);
      continue;
    }
    const literal = lines.join("\n").replace(/[.*+?^${}()|[\]\\]/g, "\\$&");
    const pattern = new RegExp(`^${literal.replaceAll("…", ".*")}$`, "s");
    expect(await shell(folder, `{ ${command}; } 2>&1 || true`), command).toMatch(pattern);
  }
}
