import { isBlank } from "../state/inputs";
import { isRecord, parseJson, readSettings } from "../state/snapshot";
import { FIRST_VIEW } from "../state/workbench";
import type { Library } from "./library";
import { isContent, readOrigin } from "./record";
import type { Storage } from "./storage";

/** Version 1 had one slot: `{ name, origin, text, settings }`, with a large text or a file under the same key. */
const SLOT = "remat:input:1";

/** Moves the slot's graph into the library. The slot stays until that is safely done. */
export async function migrate(storage: Storage, library: Library) {
  try {
    const slot = parseJson(storage.read(SLOT));
    if (!isRecord(slot) || typeof slot.name !== "string") return;
    const content = slot.text ?? (await storage.readLarge(SLOT));
    if (!isContent(content)) return;
    if (!isBlank(content)) {
      const { id } = library.add({
        source: { name: slot.name, content, origin: readOrigin(slot.origin) },
        settings: readSettings(slot.settings),
        view: FIRST_VIEW,
        viewSettings: {},
        ownOrder: "",
      });
      await library.settled();
      if (library.get(id)?.unsaved) return;
    }
    storage.remove(SLOT);
    storage.removeLarge(SLOT).catch(() => {});
  } catch {
    // Storage is refused, so the next visit tries again.
  }
}
