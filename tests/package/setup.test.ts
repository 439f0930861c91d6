import { spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { inProject } from "../wasm/support.js";
import { outsideFolder, run } from "./outside.js";

const BASIC_PROGRAMS = "awk bash c++ cksum cut dirname getconf grep rm sed sort uname".split(" ");

/** Runs ./run on a machine with little but a compiler. `variable` names a package manager that always fails. */
async function runBare(variable: string, ...args: string[]) {
  const folder = outsideFolder();
  for (const name of ["run", "tools", "environment.yml", "python/environment.yml", "docs/development.md"]) {
    cpSync(inProject(name), join(folder, name), { recursive: true });
  }
  const bin = join(folder, "bin");
  mkdirSync(bin);
  for (const name of BASIC_PROGRAMS) {
    symlinkSync(await run(folder, "bash", "-c", `type -P ${name}`), join(bin, name));
  }
  const manager = join(folder, "manager");
  const log = join(folder, "request");
  writeFileSync(manager, `#!/usr/bin/env bash\necho "$@" >request\nexit 1\n`, { mode: 0o755 });
  writeFileSync(log, "");
  const env = { PATH: bin, HOME: folder, [variable]: manager };
  const { status, stderr } = spawnSync("./run", args, { cwd: folder, env, encoding: "utf8" });
  return { status, stderr, request: readFileSync(log, "utf8") };
}

test.each(["MAMBA_EXE", "CONDA_EXE"])(
  "the program in %s is asked for conda-forge alone",
  async (variable) => {
    const { request } = await runBare(variable, "build", "native");
    expect(request).toMatch(/^create .*--override-channels --channel conda-forge cmake/);
  },
);

test("the native command needs nothing that only the page or the tests do", async () => {
  const { request } = await runBare("MAMBA_EXE", "build", "native");
  expect(request).toContain("ninja");
  expect(request).not.toMatch(/emscripten|python|clang|gtest|benchmark|graphviz|mkdocs/);
});

test("a package that cannot be fetched is named, with the way round", async () => {
  const { status, stderr } = await runBare("MAMBA_EXE", "build", "site");
  expect(status).toBe(2);
  expect(stderr).toMatch(/did not supply emscripten=3.1.58 .* install .*Emscripten 3.1.58.* yourself/);
});

test("without a package manager, ./run says what to install", async () => {
  const { status, stderr } = await runBare("UNRELATED", "build", "native");
  expect(status).toBe(2);
  expect(stderr).toMatch(/Install micromamba, mamba or conda.*CMake 3.21/);
});

test("the Python environment is made anew in a folder named for its list", async () => {
  const { request } = await runBare("MAMBA_EXE", "python");
  expect(request).toMatch(/^create .*--prefix \S+\/remat\/python-\d+ .* pytorch-cpu=/);
});
