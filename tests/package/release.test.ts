import { spawnSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { inProject } from "../wasm/support.js";
import { outsideFolder, run } from "./outside.js";

const { version } = JSON.parse(readFileSync(inProject("package.json"), "utf8"));

function check(script: string, ...args: string[]) {
  const { status, stderr } = spawnSync(script, args, { encoding: "utf8" });
  return { status, stderr };
}

const PASSED = { status: 0, stderr: "" };
const refused = (reason: string | RegExp) => ({ status: 1, stderr: expect.stringMatching(reason) });

describe("the check of the version", () => {
  const SCRIPT = "tools/check-version.sh";
  const FILES = ["CMakeLists.txt", "package.json", "pyproject.toml"];

  test.each(["", `v${version}`])("passes this checkout with the tag '%s'", (tag) => {
    expect(check(inProject(SCRIPT), tag)).toEqual(PASSED);
  });

  test.each(["v99.0.0", version, `v${version}-rc1`])("refuses the tag %s", (tag) => {
    expect(check(inProject(SCRIPT), tag)).toEqual(refused(`The tag is ${tag}, but .* v${version}`));
  });

  test.each(FILES)("refuses another version in %s", (changed) => {
    const folder = outsideFolder();
    for (const name of [SCRIPT, ...FILES]) cpSync(inProject(name), join(folder, name));
    writeFileSync(join(folder, changed), readFileSync(inProject(changed), "utf8").replace(version, "99.0.0"));
    expect(check(join(folder, SCRIPT))).toEqual(refused(`(?=.*${changed}).*99.0.0`));
  });
});

describe.runIf(process.platform === "linux")("the check of the released command", () => {
  /** Checks a program that calls `getentropy`, which came with glibc 2.25. */
  async function checkProgram(glibc: string, ...flags: string[]) {
    const folder = outsideFolder();
    writeFileSync(
      join(folder, "main.cpp"),
      "#include <unistd.h>\nint main() { char c; return getentropy(&c, 1); }",
    );
    await run(folder, process.env.CXX ?? "c++", "-Wl,--as-needed", "main.cpp", ...flags);
    return check(inProject("tools/check-binary.sh"), join(folder, "a.out"), glibc);
  }

  test("passes a program that needs only an older glibc", async () => {
    expect(await checkProgram("2.100")).toEqual(PASSED);
  });

  test("refuses newer symbols", async () => {
    expect(await checkProgram("2.24")).toEqual(refused("GLIBC_2.25, which glibc 2.24 lacks"));
  });

  test("refuses another library", async () => {
    expect(await checkProgram("2.100", "-Wl,--no-as-needed")).toEqual(refused(/needs libstdc\+\+\.so/));
  });

  test("refuses a search path", async () => {
    expect(await checkProgram("2.100", "-Wl,-rpath,/built/here")).toEqual(refused("looks for libraries"));
  });

  test("fails on a file that is no program", () => {
    expect(check(inProject("tools/check-binary.sh"), inProject("LICENSE"), "2.28")).toEqual(refused("ELF"));
  });
});
