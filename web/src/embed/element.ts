import type { Remat } from "remat";
import { messageOf } from "../model/format";
import type { Parameters } from "../share/parameters";
import { EMBED_NAMES, embed } from "./embed";

/** Takes away the indentation and the blank lines that come of writing text inside HTML. */
export function dedent(text: string): string {
  const lines = text.replace(/^\s*\n|\s+$/g, "").split("\n");
  const indents = lines.filter((line) => line.trim()).map((line) => line.search(/\S/));
  const common = indents.reduce((least, indent) => Math.min(least, indent), Number.POSITIVE_INFINITY);
  return lines.map((line) => line.slice(common)).join("\n");
}

/** Until then, an element that the parser has only just opened has no text yet. */
const parsed = () =>
  new Promise((resolve) => {
    if (document.readyState !== "loading") return resolve(undefined);
    document.addEventListener("DOMContentLoaded", resolve, { once: true });
  });

/** Defines `<remat-plan>`. All of them share one planner, which starts with the first. */
export function defineElement(planner: () => Promise<Remat>, fullPage: string) {
  const style = new CSSStyleSheet();
  style.replaceSync(":host { display: block } :host([hidden]) { display: none }");

  class RematPlan extends HTMLElement {
    readonly #root = this.attachShadow({ mode: "open" });
    readonly #changes = new MutationObserver(() => this.#show());
    /** Stands for the latest request, so that an earlier one that is still waiting gives way. */
    #turn = 0;
    #remove?: () => void;
    /** What a frame's address has beyond the attributes. Other attributes may be the host page's own. */
    unknownParameters?: Parameters;

    connectedCallback() {
      this.#root.adoptedStyleSheets = [style];
      this.#changes.observe(this, {
        attributeFilter: EMBED_NAMES,
        childList: true,
        characterData: true,
        subtree: true,
      });
      void this.#show();
    }

    disconnectedCallback() {
      this.#changes.disconnect();
      this.#clear();
    }

    #clear() {
      this.#remove?.();
      this.#remove = undefined;
      return ++this.#turn;
    }

    async #show() {
      const turn = this.#clear();
      try {
        const [remat] = await Promise.all([planner(), parsed()]);
        if (turn !== this.#turn) return;
        const parameters = Object.fromEntries(
          EMBED_NAMES.map((name) => [name, this.getAttribute(name) ?? undefined]),
        );
        const page = new URL(parameters.page ?? fullPage, document.baseURI);
        if (!/^(https?|file):$/.test(page.protocol)) throw new Error("page must be an http or https address");
        const text = dedent(this.textContent ?? "");
        this.#remove = embed(remat, this.#root, {
          parameters: { ...this.unknownParameters, ...parameters },
          text,
          page: page.href.split("#")[0],
        });
      } catch (error) {
        this.#root.replaceChildren(`Remat could not start: ${messageOf(error)}`);
      }
    }
  }
  // A site's theme and one of its pages may each bring the script.
  if (!customElements.get("remat-plan")) customElements.define("remat-plan", RematPlan);
}
