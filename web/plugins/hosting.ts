import { createHash } from "node:crypto";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import type { Plugin, ResolvedConfig } from "vite";
import { classicScript } from "./classic-script.ts";

const sha256 = (content: string | Buffer) => createHash("sha256").update(content);

/** The page with its style, icon and script inside it. */
async function singleFile(site: ResolvedConfig, script: string): Promise<string> {
  const source = (path: string) => readFile(join(site.root, path), "utf8");
  const icon = `data:image/svg+xml,${encodeURIComponent(await source("src/app/logo.svg"))}`;
  // Either of these would change where the HTML parser thinks that the script ends.
  const inert = script.replace(/<(?=\/script|!--)/gi, "\\x3c");
  const swaps: [RegExp, string][] = [
    [/<link rel="icon"[^>]*>/, `<link rel="icon" href="${icon}" />`],
    [/<link rel="stylesheet"[^>]*>/, `<style>\n${await source("page.css")}</style>`],
    [/<script type="module"[^>]*><\/script>/, `<script type="module">${inert}</script>`],
  ];
  let html = await source("index.html");
  for (const [tag, inlined] of swaps) {
    if (!tag.test(html)) throw new Error(`index.html no longer has ${tag}`);
    html = html.replace(tag, () => inlined);
  }
  return html;
}

/** The files that are kept for use offline, each with its hash. */
async function describeRelease(folder: string, assets: string[]) {
  const files: Record<string, string> = {};
  for (const path of ["index.html", ...assets]) {
    files[path] = `sha256-${sha256(await readFile(join(folder, path))).digest("base64")}`;
  }
  return { name: sha256(JSON.stringify(files)).digest("hex").slice(0, 16), files };
}

/** Adds to the built page what docs/teach.md lists: the embeds' scripts, the single file, the service worker. */
export function hosting(): Plugin {
  let site: ResolvedConfig;
  return {
    name: "hosting",
    apply: "build",
    configResolved(config) {
      site = config;
    },
    async writeBundle() {
      const folder = site.build.outDir;
      const assets = (await readdir(join(folder, "assets"))).sort().map((name) => `assets/${name}`);
      const modules = assets.filter((path) => path.endsWith(".wasm"));
      const ONNX_WASM = modules.find((path) => path.includes("remat-onnx-"));
      const planner = modules.find((path) => path.includes("remat-") && path !== ONNX_WASM);
      if (!ONNX_WASM || !planner) throw new Error("the page's WebAssembly is not among its assets");
      const pack = async (path: string) =>
        gzipSync(await readFile(join(folder, path)), { level: 9 }).toString("base64");
      const [PACKED_WASM, PACKED_ONNX_WASM] = [await pack(planner), await pack(ONNX_WASM)];
      const files = {
        "remat-plan.js": await classicScript(site, "remat-plan", { PACKED_WASM, ONNX_WASM }),
        "remat-frame.js": await classicScript(site, "remat-frame"),
        "remat.html": await singleFile(
          site,
          await classicScript(site, "single-file", { PACKED_WASM, PACKED_ONNX_WASM }),
        ),
        "service-worker.js": await classicScript(site, "service-worker", {
          RELEASE: await describeRelease(
            folder,
            assets.filter((path) => path !== ONNX_WASM),
          ),
        }),
      };
      for (const [name, content] of Object.entries(files)) await writeFile(join(folder, name), content);
    },
  };
}
