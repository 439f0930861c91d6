import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";
import { IconButton } from "./Icon";

interface DialogProps {
  title: string;
  onClose: () => void;
  /** `close` also gives the focus back to where it was. */
  children: (close: () => void) => ComponentChildren;
}

/** A modal dialog, open for as long as it is rendered. */
export function Dialog({ title, onClose, children }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  useLayoutEffect(() => dialog.current?.showModal(), []);
  // What a dialog shows belongs to the place that Back leaves, and Share would at once return there.
  useLayoutEffect(() => {
    addEventListener("popstate", onClose);
    return () => removeEventListener("popstate", onClose);
    // A listener that was replaced while the event is being handled would miss it.
  }, []);
  const close = () => dialog.current?.close();
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape is the key for a click on the backdrop
    <dialog
      ref={dialog}
      class="dialog"
      aria-labelledby={titleId}
      onClose={onClose}
      // The dialog may have shrunk between the two halves of a double click.
      onClick={(event) => event.target === dialog.current && event.detail < 2 && close()}
    >
      <header>
        <h2 id={titleId}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={close} />
      </header>
      <div class="dialog-body">{children(close)}</div>
    </dialog>
  );
}
