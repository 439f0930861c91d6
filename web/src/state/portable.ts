import type { Remat } from "remat";
import type { Source } from "./inputs";
import { readOptions } from "./problem-tasks";
import { hasReadingOptions, PLAIN_READING, type Settings, type Snapshot } from "./snapshot";

export const asText = async (remat: Remat, content: Source["content"]) =>
  typeof content === "string" ? content : ((await remat.decode(content)) ?? "");

/**
 * Returns the graph as text that reads without options, as links need it. A model, or a file that needs options, gives
 * way to the graph that was made of it, so that a later reader's shapes and costs cannot change a link's figures.
 */
export async function portableGraph(
  remat: Remat,
  content: Source["content"],
  settings: Settings,
): Promise<Pick<Snapshot, "text" | "settings" | "isConverted">> {
  const text = typeof content === "string" ? content : await remat.decode(content);
  if (text !== undefined && !hasReadingOptions(settings)) return { text, settings };
  // The setting `marks` travels with the text, which must so keep its marks.
  const { file, diagnostics } = await remat.read(content, readOptions({ ...settings, marks: null }));
  if (!file) throw new Error(diagnostics.find(({ severity }) => severity === "error")?.message);
  return {
    text: await remat.convert(file, "json"),
    settings: { ...settings, ...PLAIN_READING, lenient: false },
    isConverted: true,
  };
}
