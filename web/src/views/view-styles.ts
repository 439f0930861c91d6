import { setViewStyles } from "../app/styles";

const SOURCES = import.meta.glob<string>("./*/*.css", { query: "?inline", import: "default", eager: true });

let areAdded = false;

/** Brings in the style sheets of the views' own folders, which the first view does without. */
export function addViewStyles() {
  if (!areAdded) setViewStyles(SOURCES);
  areAdded = true;
}
