import type { Diagnostic, Remat } from "remat";
import { asSentence } from "../model/format";
import type { Source } from "../state/inputs";
import { readContent, readOptions } from "../state/problem-tasks";
import { PLAIN_READING, type Settings } from "../state/snapshot";

/**
 * Of a link's settings, leaves out those that only its graph shows to be wrong, such as a budget that is no size,
 * with a sentence for each. `base` is what holds without them.
 */
export async function usableSettings(
  remat: Remat,
  content: Source["content"],
  base: Settings,
  wanted: Partial<Settings>,
) {
  const settings = { ...wanted };
  const faults: string[] = [];
  const drop = (key: keyof Settings, diagnostics: Diagnostic[]) => {
    const why = diagnostics.find(({ severity }) => severity === "error")?.message ?? "";
    faults.push(`The link's ${key}=${settings[key]} was ignored: ${asSentence(why)}`);
    delete settings[key];
  };
  const readWith = (changes: Partial<Settings> = {}) =>
    readContent(remat, content, readOptions({ ...base, ...settings, ...changes }));

  const options = (Object.keys(PLAIN_READING) as (keyof Settings)[]).filter((key) => key in settings);
  if (options.length === 0 && !settings.budget) return { settings, faults };
  let read = await readWith();
  // One option may be wrong, or all of them.
  for (const keys of [...options.map((key) => [key]), options]) {
    if (read.file || keys.length === 0) break;
    const without = await readWith(Object.fromEntries(keys.map((key) => [key, base[key]])));
    if (!without.file) continue;
    for (const key of keys) drop(key, read.diagnostics);
    read = without;
  }
  if (read.file && settings.budget?.trim()) {
    const { problem, diagnostics } = await remat.makeProblem(read.file, { budget: settings.budget.trim() });
    if (!problem) drop("budget", diagnostics);
  }
  return { settings, faults };
}
