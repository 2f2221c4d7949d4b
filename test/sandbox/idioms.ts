const sum = (text: string): string => `sum(map(int, ${text}.split()))`;
const SUM = sum("input()");

/** Ordinary ways to print the sum of the numbers on standard input. bench/sandbox-agreement.ts runs them in CPython. */
export const IDIOMS: Record<string, string> = {
  "a rewrapped stdout": `import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')\nprint(${SUM})`,
  "a detached stdout": `import codecs, sys\nsys.stdout = codecs.getwriter('utf-8')(sys.stdout.detach())\nprint(${SUM})`,
  "a reopened stdout": `import os, sys\nsys.stdout = os.fdopen(sys.stdout.fileno(), 'w', 1)\nprint(${SUM})`,
  "a wrapper that is never flushed": `import io, sys\nout = io.TextIOWrapper(sys.stdout.buffer)\nprint(${SUM}, file=out)`,
  "a wrapper, and then sys.exit": `import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(${SUM})\nsys.exit()`,
  reconfigure: `import sys\nfor stream in sys.stdin, sys.stdout, sys.stderr: stream.reconfigure(encoding='utf-8')\nprint(${SUM})`,
  "a rewrapped stdin and stderr": `import io, sys
sys.stdin, sys.stderr = io.TextIOWrapper(sys.stdin.buffer), io.TextIOWrapper(sys.stderr.buffer)
print('debug', file=sys.stderr)
print(${SUM})`,
  "os.read and os.write": `import os\nos.write(2, b'debug')\nos.write(1, b'%d' % ${sum("os.read(0, os.fstat(0).st_size or 99)")})`,
  "a class for fast output": `import os, sys
class Fast:
    def __init__(self, file): self.fd, self.mode, self.parts = file.fileno(), file.mode, []
    def write(self, text): self.parts.append(text)
    def flush(self):
        os.write(self.fd, ''.join(self.parts).encode())
        self.parts.clear()
sys.stdout = Fast(sys.stdout)
print(${SUM})`,
  atexit: `import atexit\ntotal = ${SUM}\natexit.register(lambda: print(total))`,
  "io.open(0)": `import io\nprint(${sum("io.open(0, 'rb').read()")})`,
  fileinput: `import fileinput\nfor line in fileinput.input(): print(${sum("line")})`,
  "exit()": `print(${SUM})\nexit()\nprint('more')`,
  isatty: `import sys\nprint('' if sys.stdin.isatty() or sys.stdout.isatty() else ${SUM})`,
  "deep recursion": `import sys\nsys.setrecursionlimit(10**6)\ndef down(n): return down(n - 1) if n else ${SUM}\nprint(down(20000))`,
  "a namedtuple, an enum and a dataclass": `import collections, dataclasses, enum
Pair, Sign = collections.namedtuple('Pair', 'a b'), enum.Enum('Sign', 'PLUS')
@dataclasses.dataclass
class Box:
    pair: Pair
print(sum(Box(Pair(*map(int, input().split()))).pair) * Sign.PLUS.value)`,
};
