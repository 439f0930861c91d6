import { messageOf } from "../model/format";
import type { Workbench } from "../state/workbench";

/** Puts something that is ready into the workbench, all at once. */
export type Show = () => void;

interface Wait {
  /** What the page says meanwhile. */
  activity: string;
  /** How the complaint begins. */
  failure: string;
  /** Gives up without a complaint. */
  signal?: AbortSignal;
}

/**
 * Gets another graph ready, leaving the user's input alone meanwhile. The user can stop that, and a later wait
 * takes its place. If it fails, the workbench has a complaint and nothing is returned.
 */
export async function awaitGraph(
  workbench: Workbench,
  { activity, failure, signal }: Wait,
  prepare: (signal: AbortSignal) => Promise<Show>,
): Promise<Show | undefined> {
  const { fetching, complaint } = workbench;
  const loading = new AbortController();
  const wait = { activity, stop: () => loading.abort() };
  const earlier = fetching.value;
  const end = () => {
    if (fetching.value === wait) fetching.value = undefined;
    loading.abort();
  };
  workbench.dismissMessages();
  fetching.value = wait;
  earlier?.stop();
  signal?.addEventListener("abort", end);
  const stopped = new Promise<never>((_, reject) =>
    loading.signal.addEventListener("abort", () =>
      reject(new Error("it was stopped before it had arrived.")),
    ),
  );
  try {
    const show = await Promise.race([stopped, prepare(loading.signal)]);
    if (fetching.value !== wait) return undefined;
    return () => {
      show();
      end();
    };
  } catch (error) {
    if (fetching.value === wait) complaint.value = `${failure}: ${messageOf(error)}`;
    end();
    return undefined;
  }
}
