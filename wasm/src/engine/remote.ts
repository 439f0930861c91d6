import { messageOf, RematError } from "./error.js";
import { columnsOf, type Graph } from "./graph.js";
import type { Spawn, Thread } from "./host.js";
import type { Method, Reply, Request, Service } from "./protocol.js";

interface Waiter {
  resolve(value: unknown): void;
  reject(reason: unknown): void;
}

/** One worker, seen from the thread that owns it. Once it has ended, every request fails for that reason. */
export class Remote {
  /** The graph that the worker holds. */
  graph?: Graph;
  /** Hears of the worker's end even while no request is waiting. */
  onEnd?: (reason: unknown) => void;
  readonly #thread: Thread;
  readonly #loaded: Promise<void>;
  readonly #waiters: Waiter[] = [];
  readonly #life = new AbortController();
  #started = false;

  /** The worker starts while the module is still on its way. */
  constructor(spawn: Spawn, module: Promise<WebAssembly.Module>) {
    try {
      this.#thread = spawn({
        onReply: (reply) => this.#receive(reply),
        onCrash: (cause) => this.#crash(cause),
      });
    } catch (error) {
      throw startFailure(messageOf(error));
    }
    this.#loaded = new Promise<void>((resolve) => {
      this.#life.signal.addEventListener("abort", () => resolve());
      module
        .then((compiled) => this.ask("load", { module: compiled }))
        .then(resolve, (error) => this.end(error));
    });
  }

  get ended(): boolean {
    return this.#life.signal.aborted;
  }

  get busy(): boolean {
    return this.#waiters.length > 0;
  }

  /** Waits until the worker is ready, and gives it the graph unless it has that one already. */
  async hold(graph?: Graph): Promise<void> {
    await this.#loaded;
    const columns = graph && graph !== this.graph && columnsOf(graph);
    if (!columns) return;
    this.graph = undefined;
    await this.ask("holdGraph", { columns });
    this.graph = graph;
  }

  ask<M extends Method>(method: M, args: Parameters<Service[M]>[0]): Promise<ReturnType<Service[M]>> {
    return new Promise((resolve, reject) => {
      this.#life.signal.throwIfAborted();
      try {
        this.#thread.post({ method, args } as Request);
      } catch (error) {
        throw new RematError(
          "invalid-argument",
          `An argument cannot be sent to a worker: ${messageOf(error)}`,
        );
      }
      this.#waiters.push({ resolve, reject });
      this.#thread.keepAlive(true);
    });
  }

  /** The only way to interrupt a worker. */
  end(reason?: unknown): void {
    if (this.ended) return;
    this.#life.abort(reason);
    this.#thread.terminate();
    for (const waiter of this.#waiters.splice(0)) waiter.reject(reason);
    this.onEnd?.(reason);
  }

  #receive(reply: Reply): void {
    if (this.ended) return;
    this.#started = true;
    const failure = reply.failure && new RematError(reply.failure.kind, reply.failure.message);
    // Most of the module does not clean up after a failure; see NO_CATCH in tools/sources.cmake.
    if (failure) this.end(failure);
    const waiter = this.#waiters.shift();
    if (!this.busy) this.#thread.keepAlive(false);
    waiter?.resolve(reply.value);
  }

  #crash(cause: string): void {
    this.end(this.#started ? new RematError("crashed", `A worker crashed: ${cause}`) : startFailure(cause));
  }
}

function startFailure(cause: string): RematError {
  return new RematError("load-failed", `A worker could not be started: ${cause}`);
}
