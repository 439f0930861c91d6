import type { ComponentChildren, ComponentType } from "preact";
import { useEffect, useErrorBoundary, useState } from "preact/hooks";
import { messageOf } from "../model/format";
import { Notice } from "./Notice";

export type Loader<Props> = () => Promise<{ default: ComponentType<Props> }>;

interface LazyProps<Props> {
  load: Loader<Props>;
  props: Props;
  /** False holds the loading back. */
  wanted?: boolean;
  /** Shown while loading, and under the message if loading fails. */
  fallback?: ComponentChildren;
}

/** Fetches a component's code on first use. A failure to load or to render stays inside this box. */
export function Lazy<Props extends object>({ load, props, wanted = true, fallback }: LazyProps<Props>) {
  const [fetched, setFetched] = useState<{ load: Loader<Props>; default: ComponentType<Props> }>();
  // Preact may hand this state to a sibling that loads something else.
  const loaded = fetched?.load === load ? fetched : undefined;
  const [loadError, setLoadError] = useState<unknown>();
  const [renderError, renderAgain] = useErrorBoundary();
  useEffect(() => {
    if (wanted && !loadError)
      load().then((module) => setFetched({ load, default: module.default }), setLoadError);
  }, [load, wanted, loadError]);

  const error = loadError ?? renderError;
  if (loaded && !error) return <loaded.default {...props} />;
  const retry = (
    <button
      type="button"
      class="button"
      onClick={() => (loadError ? setLoadError(undefined) : renderAgain())}
    >
      Try again
    </button>
  );
  return (
    <>
      {error !== undefined && (
        <Notice tone="error" actions={retry}>
          This part of the page could not be {loadError ? "loaded" : "shown"}: {messageOf(error)}
        </Notice>
      )}
      {fallback}
    </>
  );
}
