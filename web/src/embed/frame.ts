import { given, readFragment } from "../share/parameters";
import { EMBED_NAMES } from "./embed";
import { HEIGHT, MEASURE } from "./messages";

/** Makes this document, embed.html, one `<remat-plan>` whose attributes are the address's parameters. */
export function fillFrame() {
  const show = () => {
    const element = document.createElement("remat-plan");
    // Only an element's author may say where the full page is. A link must not lead the reader elsewhere.
    const { page: _, ...parameters } = readFragment(location.hash);
    const known = given(parameters).filter(([name]) => EMBED_NAMES.includes(name));
    for (const [name, value] of known) element.setAttribute(name, value);
    document.body.replaceChildren(Object.assign(element, { unknownParameters: parameters }));
  };
  document.body.style.margin = "0";
  addEventListener("hashchange", show);
  show();

  // A height is no secret, and a sandboxed host has no origin to name.
  const report = () => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    if (height > 0) parent.postMessage({ type: HEIGHT, height }, "*");
  };
  new ResizeObserver(report).observe(document.body);
  addEventListener("message", ({ source, data }) => source === parent && data?.type === MEASURE && report());
}
