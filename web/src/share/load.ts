import { makeExample } from "../input/examples";
import type { Source } from "../state/inputs";
import type { Settings } from "../state/snapshot";
import { FIRST_VIEW, type Workbench } from "../state/workbench";
import type { Show } from "./await-graph";
import { fetchSource } from "./fetch-source";
import { applyView, type LoadOptions, namesGraph } from "./link";
import { LINK_DEFAULTS, LINK_NAMES, type Parameters, settingsIn, unknownIn } from "./parameters";
import { isSavedFile } from "./saved-file";
import { usableSettings } from "./usable-settings";

/** A graph that is ready to be shown, with the settings that it comes with. */
interface Loaded {
  content: Source["content"];
  settings: Settings;
  show(changes: Partial<Settings>): void;
}

const fromSource = (workbench: Workbench, source: Source): Loaded => ({
  content: source.content,
  settings: LINK_DEFAULTS,
  show: (changes) =>
    workbench.open({
      source,
      settings: { ...LINK_DEFAULTS, ...changes },
      view: FIRST_VIEW,
      viewSettings: {},
      ownOrder: "",
    }),
});

async function loadState(workbench: Workbench, input: string | Uint8Array, name?: string): Promise<Loaded> {
  const { readSnapshot } = await import("./state");
  const snapshot = await readSnapshot(workbench.remat, input);
  return {
    content: snapshot.text,
    settings: snapshot.settings,
    show(changes) {
      workbench.restore({ ...snapshot, name: name ?? snapshot.name });
      workbench.inputs.change(changes);
    },
  };
}

async function loadGraph(workbench: Workbench, parameters: Parameters, signal: AbortSignal): Promise<Loaded> {
  const { state, src, sha256, example = "", size } = parameters;
  if (state !== undefined) return loadState(workbench, `state=${state}`);
  if (!src) {
    const source = await makeExample(workbench, example, size ? Number(size) : undefined, signal);
    return fromSource(workbench, { ...source, origin: "link" });
  }
  const source = await fetchSource(src, { sha256, signal });
  return isSavedFile(source.content)
    ? loadState(workbench, source.content, source.name)
    : fromSource(workbench, source);
}

/** Rejects with a message for the user. */
export async function prepare(
  workbench: Workbench,
  parameters: Parameters,
  { signal, text = "", known = LINK_NAMES }: LoadOptions,
): Promise<Show> {
  const graph = namesGraph(parameters)
    ? await loadGraph(workbench, parameters, signal)
    : fromSource(workbench, { name: "", content: text, origin: "link" });
  const allowed = settingsIn(parameters);
  const { settings, faults } = await usableSettings(
    workbench.remat,
    graph.content,
    graph.settings,
    allowed.settings,
  )
    // If the solver fails, that is reported beside the graph's text.
    .catch(() => ({ settings: allowed.settings, faults: [] }));
  const unknown = unknownIn(parameters, known).map(
    (name) => `The link's “${name}” was ignored: there is no such parameter.`,
  );
  return () => {
    graph.show(settings);
    applyView(workbench, parameters, [...unknown, ...allowed.faults, ...faults]);
  };
}
