type Sources = Record<string, string>;

const FIRST = import.meta.glob<string>(["../*/*.css"], { query: "?inline", import: "default", eager: true });

function sheetOf(sources: Sources, sheet = new CSSStyleSheet()) {
  sheet.replaceSync(`@layer base, controls;\n${Object.values(sources).join("\n")}`);
  return sheet;
}

/** Every root shares these. Constructed sheets work in a shadow root too, and a strict Content-Security-Policy allows them. */
let sheets: { first: CSSStyleSheet; views: CSSStyleSheet } | undefined;
const allSheets = () => (sheets ??= { first: sheetOf(FIRST), views: sheetOf({}) });

/** For the style sheets that the first screen does without. */
export const setViewStyles = (sources: Sources) => sheetOf(sources, allSheets().views);

/** Gives the document or shadow root the style sheets under src/. Returns a function that takes them away. */
export function adoptStyles(root: DocumentOrShadowRoot): () => void {
  const own = Object.values(allSheets());
  root.adoptedStyleSheets = [...root.adoptedStyleSheets, ...own];
  return () => {
    root.adoptedStyleSheets = root.adoptedStyleSheets.filter((other) => !own.includes(other));
  };
}
