import { setFlagsFromString } from "node:v8";
import { isMainThread } from "node:worker_threads";
import runCommand from "#command";
import { provideCodec } from "../worker/compression.js";
import { behaveAsNative } from "./files.js";

// Every thread of the command loads this file, and Emscripten starts all but the first.
provideCodec();
if (isMainThread) {
  // A command runs once, so optimising a function pays only if it is much hotter than V8 asks by default.
  setFlagsFromString("--wasm-tiering-budget=50000000");
  await runCommand({
    arguments: process.argv.slice(2),
    onRuntimeInitialized() {
      behaveAsNative(this.FS);
    },
    catchInterrupt(on) {
      process.removeAllListeners("SIGINT");
      if (on) process.on("SIGINT", () => this._interrupt());
    },
  });
}
