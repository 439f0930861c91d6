import { batch, computed, effect, type ReadonlySignal, signal, untracked } from "@preact/signals";

export interface WorkContext<Value> {
  /** Fires on Stop, and when the inputs have changed. */
  signal: AbortSignal;
  /** Shows a value before the work is done. */
  publish(value: Value): void;
  setProgress(share: number): void;
}

export type Work<Value> = (context: WorkContext<Value>) => Promise<Value>;

/** "idle" means that its inputs are missing. */
export type TaskState = "idle" | "running" | "done" | "stopped" | "failed";

interface Outcome<Value> {
  state: TaskState;
  progress: number;
  value?: Value;
  error?: unknown;
}

/**
 * A value worked out in the background from signals, and again whenever they change.
 *
 * `describe` reads the signals and returns the work, or nothing while an input is missing. An outcome is
 * tied to the work that made it, so `value` is never the answer to an earlier question.
 */
export class Task<Value> {
  readonly value = computed(() => this.outcome.value.value);
  readonly state = computed(() => this.outcome.value.state);
  readonly progress = computed(() => this.outcome.value.progress);
  readonly error = computed(() => this.outcome.value.error);
  /** The last value, even if out of date. */
  readonly latest = signal<Value | undefined>(undefined);

  private readonly attempt = signal(0);
  private readonly request: ReadonlySignal<{ work: Work<Value>; attempt: number } | undefined>;
  private readonly record = signal<{ request: object; outcome: Outcome<Value> } | undefined>(undefined);
  private controller?: AbortController;
  private readonly outcome = computed((): Outcome<Value> => {
    const request = this.request.value;
    const record = this.record.value;
    if (record && record.request === request) return record.outcome;
    return { state: request ? "running" : "idle", progress: 0 };
  });

  constructor(describe: () => Work<Value> | undefined) {
    this.request = computed(() => {
      const work = describe();
      return work && { work, attempt: this.attempt.value };
    });
  }

  /** Keeps the value up to date until the returned function is called. Finished work is kept. */
  follow(): () => void {
    return effect(() => {
      const request = this.request.value;
      return untracked(() =>
        request && this.state.value === "running" ? this.run(request, request.work) : undefined,
      );
    });
  }

  /** Ends the work early, keeping what it has. */
  stop = () => this.controller?.abort();

  /** Drops `latest`, which is of no use once the subject is another. */
  forget() {
    this.latest.value = undefined;
  }

  retry = () => {
    this.attempt.value++;
  };

  private run(request: object, work: Work<Value>): () => void {
    const controller = new AbortController();
    this.controller = controller;
    let outcome: Outcome<Value> = { state: "running", progress: 0 };
    let abandoned = false;
    const update = (change: Partial<Outcome<Value>>) => {
      if (abandoned || outcome.state !== "running") return;
      outcome = { ...outcome, ...change };
      batch(() => {
        this.record.value = { request, outcome };
        if (change.value !== undefined) this.latest.value = change.value;
      });
    };
    const { signal } = controller;
    work({
      signal,
      publish: (value) => update({ value }),
      setProgress: (progress) => update({ progress }),
    }).then(
      (value) => update({ value, state: signal.aborted ? "stopped" : "done" }),
      (error) => update(error === signal.reason ? { state: "stopped" } : { state: "failed", error }),
    );
    return () => {
      abandoned = true;
      controller.abort();
    };
  }
}
