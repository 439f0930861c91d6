// Bundles Emscripten's output in build/wasm with src/: the library into build/package, and the command
// into build/bin. Each argument names one of the two.
import { execFileSync } from "node:child_process";
import { chmod, copyFile, readFile, rm } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));

const common = { bundle: true, target: "es2022", logLevel: "warning" };

async function bundleLibrary() {
  await rm("build/package", { recursive: true, force: true });
  await build({
    ...common,
    entryPoints: ["wasm/src/worker/main.ts"],
    alias: { "#module": "./build/wasm/wasm/module.mjs" },
    outfile: "build/package/worker.js",
    format: "iife",
    minify: true,
    // Emscripten asks for its own address, in ways that Node or a classic worker lacks, and never uses it.
    define: { "self.location.href": '""', "import.meta.url": '""' },
  });
  await build({
    ...common,
    entryPoints: ["wasm/src/index.ts"],
    outfile: "build/package/index.js",
    format: "esm",
    define: { WORKER_SOURCE: JSON.stringify(await readFile("build/package/worker.js", "utf8")) },
  });
  await copyFile("build/wasm/wasm/module.wasm", "build/package/remat.wasm");
  await copyFile("build/wasm/wasm/onnx.wasm", "build/package/remat-onnx.wasm");
  execFileSync("node_modules/.bin/tsc", ["-p", "wasm"], { stdio: "inherit" });
}

async function bundleCommand() {
  await build({
    ...common,
    entryPoints: ["wasm/src/command/main.ts"],
    alias: { "#command": "./build/wasm/bin/remat.mjs" },
    outfile: "build/bin/remat.mjs",
    format: "esm",
    platform: "node",
    // Every thread parses this file as it starts.
    minify: true,
    lineLimit: 200,
    banner: { js: "#!/usr/bin/env node" },
  });
  await chmod("build/bin/remat.mjs", 0o755);
  await copyFile("build/wasm/bin/remat.wasm", "build/bin/remat.wasm");
}

const steps = { library: bundleLibrary, command: bundleCommand };
for (const name of process.argv.slice(2)) await steps[name]();
