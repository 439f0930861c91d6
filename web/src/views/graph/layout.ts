// Inlined, because a worker cannot be started from another origin's address.
import LayoutWorker from "./layout.worker?worker&inline";
import type { Layout, LayoutRequest } from "./layout-messages";

/** Each layout has a worker of its own, since ending that is the only way to give a layout up. */
export function layOut(request: LayoutRequest, signal: AbortSignal): Promise<Layout> {
  const worker = new LayoutWorker();
  return new Promise<Layout>((resolve, reject) => {
    worker.addEventListener("message", ({ data }) => resolve(data));
    worker.addEventListener("error", ({ message }) => reject(new Error(message || "its worker failed")));
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.postMessage(request);
  }).finally(() => worker.terminate());
}
