import { defineConfig } from "vitest/config";

// These tests run what `./run build` wrote, not the source.
export default defineConfig({
  test: {
    root: import.meta.dirname,
    include: ["wasm/*.test.ts", "package/*.test.ts", "docs/*.test.ts", "python/*.test.ts"],
    alias: { remat: `${import.meta.dirname}/../build/package/index.js` },
    server: { deps: { external: [/\/build\//] } },
    // By default one core is left free, which on a small machine is half of them.
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
