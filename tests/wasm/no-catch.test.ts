import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "./support.js";

type Compilation = { file: string; command: string };

test("a catch is a compile error in code that is built to ignore exceptions", () => {
  const all: Compilation[] = JSON.parse(readFileSync(inProject("build/wasm/compile_commands.json"), "utf8"));
  const ignoring = all.filter(({ command }) => command.includes("-fignore-exceptions"));
  expect(ignoring.length).toBeGreaterThan(0);
  for (const { file } of ignoring)
    expect(readFileSync(file, "utf8")).toMatch(/^#include "tools\/no_catch.hpp"/);

  const compiler = ignoring[0].command.replace(/ -o .*/, "");
  const { status, stderr } = spawnSync(`${compiler} -fsyntax-only -x c++ -`, {
    input: '#include "tools/no_catch.hpp"\nvoid f() try {} catch (...) {}\n',
    shell: true,
    encoding: "utf8",
  });
  expect(stderr).toContain("tools/folders.cmake marks this code NO_CATCH");
  expect(status).not.toBe(0);
});
