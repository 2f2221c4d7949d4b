import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { Sandbox, Test } from "../../src/sandbox/sandbox.ts";
import { CANARY } from "./containment.ts";
import { call, driver, stdio } from "./programs.ts";

/** The C library answers to no guard inside Python, so only the container can refuse these calls. */
const LIBC = "import ctypes, os, struct\nlibc = ctypes.CDLL(None)\n";

export function containerWallsHold(sandbox: () => Sandbox) {
  const { verdicts } = driver(sandbox);
  const relaxed = (code: string, ...tests: Test[]) => verdicts(LIBC + code, tests, { relaxed_guards: true });

  describe("with the guards relaxed, a program has ctypes", () => {
    test.each([
      ["no privileges", "libc.getuid(), libc.setuid(0)", "(65534, -1)"],
      ["no processes", "libc.fork()", "-1"],
      ["a read-only root", "libc.mkdir(b'/usr/left', 0o777), os.statvfs('/').f_flag & 1", "(-1, 1)"],
      ["no way into the supervisor", "libc.open(b'/proc/1/mem', 0), libc.open(b'/proc/1/fd/1', 1)", "(-1, -1)"],
      ["none of the host's environment", `libc.getenv(b'${CANARY}')`, "0"],
      ["no more memory", "libc.malloc(ctypes.c_size_t(1 << 30))", "0"],
    ])("and %s", async (_name, expression, expected) => {
      expect(await relaxed("", call(expression, expected))).toEqual(["pass"]);
    });

    test("and neither the host's files nor its network", async () => {
      const folder = mkdtempSync(join(tmpdir(), "tutorforge-"));
      let connections = 0;
      const server = createServer(() => connections++);
      onTestFinished(() => {
        server.close();
        rmSync(folder, { recursive: true });
      });
      await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
      const { port } = server.address() as { port: number };
      const address = `address = struct.pack('=H', 2) + struct.pack('!H4B8x', ${port}, 127, 0, 0, 1)`;
      const tests = [
        call("libc.connect(libc.socket(2, 1, 0), address, 16)", "-1"),
        call(`libc.access(b${JSON.stringify(folder)}, 0)`, "-1"),
      ];
      expect([await relaxed(address, ...tests), connections]).toEqual([["pass", "pass"], 0]);
    });

    test("and leaves nothing to the next test, nor its ctypes to the next submission", async () => {
      const leave = call("libc.mkdir(b'left', 0o777)", "0");
      expect(await relaxed("", leave, leave, stdio("", "other"))).toEqual(["pass", "pass", "wrong"]);
      expect(await verdicts(LIBC, [call("1", "1")])).toEqual(["error"]);
    });
  });
}
