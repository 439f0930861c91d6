import type { Workbench } from "../state/workbench";
import { awaitGraph } from "./await-graph";
import type { LoadOptions } from "./link";
import type { Parameters } from "./parameters";

/** Gets ready the graph that the parameters name, with their settings. */
export function load(workbench: Workbench, parameters: Parameters, options: LoadOptions) {
  const src = parameters.state === undefined ? parameters.src : undefined;
  const failure = src ? `${src} could not be fetched` : "This link could not be opened";
  const wait = { activity: `Fetching ${src || "the graph"}`, failure, signal: options.signal };
  return awaitGraph(workbench, wait, async (signal) =>
    (await import("./load")).prepare(workbench, parameters, { ...options, signal }),
  );
}
