// remat-plan.js: one classic script with all but the ONNX reader in it, which any page may load without CORS.
import type { Remat } from "remat";
import { defineElement } from "../embed/element";
import { fillFrame } from "../embed/frame";
import { createPackedRemat } from "../hosting/packed";
import { fetchSiteFile } from "../share/fetch-source";

/** Put in by the build: the path of the ONNX reader within the site. */
declare const ONNX_WASM: string;

const script = document.currentScript as HTMLScriptElement;
const inSite = (path: string) => new URL(path, script.src || location.href).href;
let planner: Promise<Remat> | undefined;
defineElement(
  () => (planner ??= createPackedRemat(() => fetchSiteFile(new URL(inSite(ONNX_WASM))))),
  inSite("index.html"),
);
if (script.hasAttribute("data-frame")) fillFrame();
