import { createStore, del, get, set, type UseStore } from "idb-keyval";

/** What the library needs of a browser. Any call may fail, since storage can be full or refused. */
export interface Storage {
  keys(): string[];
  /** Small texts are written at once, so that no keystroke is lost to a reload. */
  read(key: string): string | null;
  write(key: string, text: string): void;
  remove(key: string): void;
  readLarge(key: string): Promise<unknown>;
  writeLarge(key: string, content: string | Uint8Array): Promise<void>;
  removeLarge(key: string): Promise<void>;
  /** Asks the browser not to clear any of this, and says whether it agrees. Never rejects. */
  persist(): Promise<boolean>;
  /** Tells of another tab's writes: to one key, or with none, to any. */
  watch(listener: (key?: string) => void): void;
}

export function browserStorage(): Storage {
  let store: UseStore | undefined;
  const large = () => (store ??= createStore("remat", "inputs"));
  return {
    keys: () => Object.keys(localStorage),
    read: (key) => localStorage.getItem(key),
    write: (key, text) => localStorage.setItem(key, text),
    remove: (key) => localStorage.removeItem(key),
    readLarge: async (key) => get(key, large()),
    writeLarge: async (key, content) => set(key, content, large()),
    removeLarge: async (key) => del(key, large()),
    // Pages that are served by plain http have no `navigator.storage`.
    persist: async () => (await navigator.storage?.persist().catch(() => false)) ?? false,
    watch(listener) {
      addEventListener("storage", ({ key }) => listener(key ?? undefined));
      // A page that was put aside for Back heard nothing meanwhile.
      addEventListener("pageshow", ({ persisted }) => persisted && listener());
    },
  };
}
