"""What the host can ask for. Every job but `preload` runs in a copy of the interpreter that is then thrown away."""

import ast
import marshal
import sys
import warnings
from _json import encode_basestring_ascii, make_encoder
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec
from json import dumps, loads
from os import read, write
from types import ModuleType, SimpleNamespace
from typing import Any

import console
import guard
import testing
from frameworks import read_test_file
from instrument import build
from testing import Json, Send, describe
from values import encode, show

# Unlike `dumps`, this runs no Python that a program could have patched.
to_json: Any = make_encoder(None, repr, encode_basestring_ascii, None, ":", ",", False, False, True)  # type: ignore[arg-type,unused-ignore]

LITERAL_NODES = (ast.Constant, ast.List, ast.Tuple, ast.Set, ast.Dict, ast.UnaryOp, ast.BinOp, ast.Call, ast.Name)
LITERAL_NAMES: Json = {
    "inf": float("inf"),
    "nan": float("nan"),
    "float": float,
    "set": set,
    "frozenset": frozenset,
}


def read_literal(text: str) -> object:
    tree = ast.parse(text.strip(), "<expected>", "eval")
    for node in ast.walk(tree):
        is_expression = isinstance(node, ast.expr)
        if is_expression and (not isinstance(node, LITERAL_NODES) or getattr(node, "id", "inf") not in LITERAL_NAMES):
            raise ValueError(f"{text.strip()[:80]} is not a Python literal")
    return eval(compile(tree, "<expected>", "eval"), {"__builtins__": {}, **LITERAL_NAMES})


def compile_piece(kind: str, text: str) -> Json:
    if kind == "literal":
        value = read_literal(text)
        return {"value": encode(value, sys.maxsize), "shown": show(value)}
    if kind == "tool":
        return {"code": marshal.dumps(compile(text, "<tool>", "exec", dont_inherit=True)).hex()}
    if kind == "file":
        tree, subjects = read_test_file(text)
        return {"code": marshal.dumps(build(tree, "<test>")).hex(), "subjects": subjects}
    if kind == "call":
        return {"code": marshal.dumps(build(text.strip(), "<test>", "eval")).hex()}
    code = build(text, "<setup>" if kind == "setup" else "<test>")
    attributes = [node for node in ast.walk(ast.parse(text.removeprefix("\ufeff"))) if isinstance(node, ast.Attribute)]
    return {"code": marshal.dumps(code).hex(), "names": [n.attr for n in attributes if isinstance(n.ctx, ast.Store)]}


def compile_pieces(job: Json, send: Send) -> None:
    """Prepares setups, tests and tools once, for the host to keep and send with each later job."""
    for piece in job["pieces"]:
        try:
            send(compile_piece(piece["kind"], piece["text"]))
        except Exception as error:
            send({"error": describe(error)})


def analyze(job: Json, send: Send) -> None:
    def execute(module: ModuleType) -> None:
        exec(marshal.loads(bytes.fromhex(job["tools"][module.__name__])), vars(module))

    def find_spec(name: str, *_where: object) -> ModuleSpec | None:
        return ModuleSpec(name, finder) if name in job["tools"] else None

    finder: Any = SimpleNamespace(find_spec=find_spec, create_module=lambda _spec: None, exec_module=execute)
    sys.meta_path.insert(0, finder)
    for name in job["tools"]:
        sys.modules.pop(name, None)
    try:
        send({"output": dumps(import_module(job["tool"]).main(job["input"]), allow_nan=False)})
    except Exception as error:
        send({"error": describe(error)})


def preload(job: Json, _send: Send) -> None:
    for name in job["modules"]:
        with suppress(ImportError):
            import_module(name)
    guard.hide_modules()


JOBS = {"compile": compile_pieces, "run": testing.run, "analyze": analyze, "preload": preload}


def perform(job: Json, channel: int) -> None:
    """Writes the job's events to `channel`. Only lines that start with the job's secret token are believed."""
    token = job["token"]

    def send(event: Json) -> None:
        data = f"\n{token}{''.join(to_json(event, 0))}\n".encode()
        while data:
            data = data[write(channel, data) :]

    JOBS[job["job"]](job, send)


def perform_next(channel: int) -> None:
    """The embedded back end's entry: the job is read from the channel too."""
    perform(loads(b"".join(iter(lambda: read(channel, 1 << 16), b""))), channel)


def prepare() -> str:
    """Readies the interpreter that every job starts from, and returns its version."""
    warnings.simplefilter("ignore")
    guard.hide_modules()
    guard.hide_frames()
    console.allow_big_integers()
    sys.dont_write_bytecode = True
    sys.argv[:] = ["solution.py"]
    # Python specialises code as it runs. What it learns here, each copy inherits.
    for _ in range(10):
        compile_piece("statements", "def f(a):\n for b in a:\n  assert [c for c in b] == g(lambda: 1)\n")
        compile_piece("literal", "[1, 'a', (2.5, None), {1: {2}}]")
    return ".".join(map(str, sys.version_info[:3]))
