import { useState } from "preact/hooks";
import { Dialog } from "../controls/Dialog";
import { Icon } from "../controls/Icon";
import { Lazy } from "../controls/Lazy";
import type { Change } from "./GraphList";

const loadList = () => import("./GraphList");

/** The button, and the list that it opens. Changes can be undone for as long as the tab is open. */
export function MyGraphs() {
  const [isOpen, setIsOpen] = useState(false);
  const [changes, setChanges] = useState<Change[]>([]);
  return (
    <>
      <button type="button" class="button push" onClick={() => setIsOpen(true)}>
        <Icon name="library" />
        <span class="caption">My graphs</span>
      </button>
      {isOpen && (
        <Dialog title="My graphs" onClose={() => setIsOpen(false)}>
          {(close) => <Lazy load={loadList} props={{ close, changes, setChanges }} />}
        </Dialog>
      )}
    </>
  );
}
