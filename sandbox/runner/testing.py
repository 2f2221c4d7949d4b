"""Runs one program against tests, in a process that is thrown away afterwards.

The expected values of `call` and `stdio` tests never come here: a "pass" of theirs only says that the program
finished, and the host compares what it gave. This module defines no class and hands out no plain function, since
either would lead a program to its globals.
"""

import builtins
import sys
import time
import typing
from collections.abc import Callable, Iterator
from contextlib import suppress
from importlib import import_module
from io import BytesIO
from itertools import repeat
from marshal import loads
from operator import attrgetter, length_hint
from os import _exit
from random import seed
from sys import modules, setrecursionlimit
from types import CodeType, MethodType, ModuleType
from typing import Any

import console
import frameworks
import guard
import workspace
from comparisons import OPERATORS, SYMBOLS, approx
from instrument import ARGUMENTS, COMPARE, HALT, LOCALS, PREVIOUS, TICK, WATCH, bind, build
from values import SCALARS, encode, is_plain, scrub, show

Json = dict[str, Any]
Send = Callable[[Json], None]

RECURSION_LIMIT = 1000
FIRST_VISITS = 5
# The kinds of test whose results the host compares.
HOST_KINDS = ("call", "stdio")
TYPING_NAMES = {
    name: getattr(typing, name)
    for name in "Any Callable DefaultDict Deque Dict FrozenSet Generator Iterable Iterator List Mapping Optional "
    "Sequence Set Tuple Union".split()
}
# What the runner itself rebinds for each test.
OURS = {"stdin", "stdout", "stderr", "__stdin__", "__stdout__", "__stderr__", "input", "open", "sleep"}


def describe(error: BaseException) -> str:
    if isinstance(error, RecursionError):
        # The rest of the message depends on the Python, and on where the limit happened to fall.
        return "RecursionError: maximum recursion depth exceeded"
    try:
        text = str(error.msg if isinstance(error, SyntaxError) else error)
    except BaseException:
        text = ""
    return scrub(f"{type(error).__name__}: {text}" if text else type(error).__name__)


def trail(error: BaseException, state: dict[str, bool]) -> list[tuple[str, int]]:
    """The files and lines that an exception passed through, innermost last."""
    entry, places = vars(BaseException)["__traceback__"].__get__(error), []
    while entry:
        filename = guard.trusted(state, attrgetter("tb_frame.f_code.co_filename"), entry)
        places.append((filename, entry.tb_lineno or 0))
        entry = entry.tb_next
    return places


def expectation(operator: str, expected: Any) -> str:
    if operator == "Approx":
        return f"about {show(expected[0])}"
    is_approx = type(expected).__module__.startswith("_pytest.") and type(expected).__name__.startswith("Approx")
    return f"about {show(expected.expected)}" if is_approx else show(expected)


def failed_assertion(error: BaseException, subject: Json, sides: list[Any]) -> Json:
    """A framework's failure, told by what the failing line of the test file is about."""
    text = scrub(subject.get("text", ""), 80)
    if "swapped" in subject and sides and sides[1] in ("Eq", "Is", "Pair"):
        actual, expected = sides[:1:-1] if subject["swapped"] else sides[2:]
        got, wanted = show(actual), expectation(sides[1], expected)
        # Two objects may look the same, and the framework may then know more.
        if got != wanted:
            verb = "returned" if subject["is_call"] else "was"
            return {"verdict": "wrong", "actual": got, "message": f"{text} {verb} {scrub(got, 150)}, expected {wanted}"}
    said = describe(error).partition(": ")[2].partition("\n")[0]
    if not said and sides and sides[0] is False:
        said = f"{show(sides[2])} {SYMBOLS[sides[1]]} {show(sides[3])} is false"
    return {"verdict": "wrong", "message": ": ".join(filter(None, [text, said or "not true"]))}


def failure(error: BaseException, places: list[tuple[str, int]], sides: list[Any], subjects: Json | None) -> Json:
    line = next((line for filename, line in reversed(places) if filename == "<program>"), 0)
    if isinstance(error, MemoryError):
        return {"verdict": "memory"}
    if subjects is not None and type(error) is AssertionError and not line:
        asserted = next((number for filename, number in reversed(places) if filename == "<test>"), 0)
        return failed_assertion(error, subjects.get(str(asserted), {}), sides)
    if type(error) is not AssertionError or places[-1][0] not in ("<test>", "<setup>") or line:
        # Which line of an endless recursion meets the limit depends on the Python.
        if isinstance(error, RecursionError):
            lines = [line for filename, line in places[-40:] if filename == "<program>"]
            line = max([line for line in lines if lines.count(line) > 1], default=line)
        return {"verdict": "error", "message": describe(error), "line": line}
    note = f" ({describe(error).removeprefix('AssertionError: ')})" if error.args else ""
    if not sides or sides[0] is not False:
        return {"verdict": "wrong", "message": describe(error)}
    _, operator, left, right = sides
    if operator in ("Eq", "Approx"):
        message = f"expected {expectation(operator, right)}, got {show(left)}"
    else:
        message = f"{show(left)} {SYMBOLS[operator]} {show(right)} is false"
    return {"verdict": "wrong", "actual": show(left), "message": f"AssertionError: {message}{note}"}


def inputs_of(error: BaseException, subjects: Json, state: dict[str, bool]) -> str:
    """The numbers and texts that a failed assertion's call was given by name, as in a loop or a parametrized test."""
    entry, given = vars(BaseException)["__traceback__"].__get__(error), []
    while entry:
        filename, variables = guard.trusted(
            state, attrgetter("tb_frame.f_code.co_filename", "tb_frame.f_locals"), entry
        )
        if filename == "<test>":
            names = subjects.get(str(entry.tb_lineno), {}).get("names", [])
            given = [
                f"{name} = {show(variables[name], 60)}" for name in names if type(variables.get(name, ())) in SCALARS
            ]
        entry = entry.tb_next
    return f" (with {', '.join(given)})" if given else ""


def printed(output: BytesIO, prompts: list[tuple[int, int]], test: Json) -> Json:
    data = BytesIO.getvalue(output)[: test["cap"]]
    text = data.decode("utf-8", "replace")
    if test["kind"] != "stdio":
        return {"printed": scrub(text)}
    starts, ends = [0, *[end for _, end in prompts]], [*[start for start, _ in prompts], len(data)]
    unprompted = b"".join(data[start:end] for start, end in zip(starts, ends, strict=True))
    outputs = [text, unprompted.decode("utf-8", "replace")] if prompts else [text]
    return {"actual": scrub(text), "unprompted": scrub(outputs[-1]), "outputs": outputs}


def load(job: Json, codes: dict[str, CodeType], space: Json, kind: str) -> None:
    """Runs the program: as a script for a `stdio` test, and else as a module."""
    if kind == "stdio":
        exec(codes[job["main"] or job["filename"]], space)
    elif job["filename"]:
        import_module(workspace.module_name(job["filename"]))
    else:
        exec(codes[""], space)


def run_test(job: Json, built: dict[str, CodeType], test: Json, depth: int, state: dict[str, bool], send: Send) -> str:
    """Reports one test's result, and returns its verdict. A test that is halted takes the process with it."""
    limit, kind = test["steps"], test["kind"]
    budget = repeat(True, limit + 1)
    prompts: list[tuple[int, int]] = []
    sides: list[Any] = []
    watch: Json = {"count": 0, "visits": []}
    watched = {"at_top_level": False}

    def report(result: Json) -> str:
        setrecursionlimit(depth + 2 * RECURSION_LIMIT)
        steps = limit + 1 - length_hint(budget)
        if len(BytesIO.getvalue(output)) > test["cap"]:
            result = {"verdict": "output"}
        elif steps > limit:
            result = {"verdict": "timeout", "message": f"Timed out: still running after {limit:,} steps"}
        send({**printed(output, prompts, test), **result, "steps": min(steps, limit), "watch": watch})
        return str(result["verdict"])

    def halting() -> Iterator[None]:
        # A generator, because its frame can't be reached, whereas a function shows its closure to anyone.
        report({"verdict": "timeout"})
        _exit(0)
        yield

    def compare(operator: str, left: Any, right: Any) -> Any:
        sides.clear()
        answer = OPERATORS[operator](left, right)
        sides[:] = [answer, operator, left, right]
        return answer

    def visit(variables: Json) -> None:
        watch["count"] += 1
        watched["at_top_level"] = variables is space
        if watch["count"] <= FIRST_VISITS or watch["count"] == job["last_visit"]:
            named = sorted((name, value) for name, value in [*variables.items()] if not name.startswith("__"))
            watch["visits"].append([{"name": name, "value": show(v, 120)} for name, v in named if is_plain(v)])

    halt = halting().__next__
    marks: Json = {TICK: MethodType(next, budget), HALT: halt}
    watching = {WATCH: visit, LOCALS: locals} if job["watched_line"] else {}
    comparing = {COMPARE: compare, PREVIOUS: lambda: sides[-1], ARGUMENTS: approx}
    codes = {name: guard.trusted(state, bind, code, marks | watching) for name, code in built.items()}

    def bound(code: CodeType) -> CodeType:
        return typing.cast(CodeType, guard.trusted(state, bind, code, marks | comparing))

    file = job["test_files"].get(test["name"].partition("::")[0], {})
    setup, check = (
        part and bound(loads(bytes.fromhex(part))) for part in (job["setup"], file.get("code", test["code"]))
    )

    output = console.connect(test["stdin"], test["cap"], halt)
    vars(builtins).update(input=console.make_input(output, prompts), open=console.open)
    vars(time)["sleep"] = console.make_sleep(budget, halt)
    filename = job["filename"] or "solution.py"
    name = workspace.module_name(filename)
    module = ModuleType("__main__" if kind == "stdio" else name)
    if job["filename"]:
        modules.pop(name, None)
    if job["filename"] or job["files"]:
        workspace.offer(codes, filename, None if kind == "stdio" else module)
    if not job["filename"] or (name != "solution" and "solution.py" not in job["files"]):
        modules["solution"] = module
    modules["__main__"] = module if kind == "stdio" else ModuleType("__main__")
    space = vars(module)
    space.update(TYPING_NAMES, __builtins__=builtins, __file__=(kind == "stdio" and job["main"]) or filename)
    seed(0)
    setrecursionlimit(depth + RECURSION_LIMIT)
    result: Json = {"verdict": "pass"}
    try:
        if setup:
            exec(setup, space)
        shared = (
            guard.snapshot({"builtins", *job["modules"]} - {"sys", "solution", name}) if kind not in HOST_KINDS else []
        )
        if file and "unittest" in modules:
            shared.append((methods := vars(modules["unittest"].TestCase), methods.copy()))
        load(job, codes, space, kind)
        if kind != "stdio" and not watched["at_top_level"]:
            # A program may call its own functions as it loads, and those visits are not the test's.
            watch.update(count=0, visits=[])
        value = eval(check, space) if check and not file else None
        if kind == "call":
            result |= {"value": encode(value, test["cap"]), "actual": show(value)}
        elif patched := sorted(guard.replaced(shared) - {*test["names"]}):
            result = {"verdict": "error", "message": f"The program replaced {patched[0]}, which tests may rely on"}
        elif kind == "doctest":
            result = frameworks.run_doctest(test["examples"], bound, space)
        elif file:
            (frameworks.run_pytest if kind == "pytest" else frameworks.run_unittest)(test["name"], check, space)
    except BaseException as error:
        setrecursionlimit(depth + 2 * RECURSION_LIMIT)
        if not (kind == "stdio" and type(error) is SystemExit and error.code in (None, 0)):
            result = failure(error, trail(error, state), sides, file.get("subjects"))
            if file and result["verdict"] == "wrong":
                result["message"] += inputs_of(error, file["subjects"], state)
    console.finish(space, is_script=kind == "stdio")
    return report(result)


def run(job: Json, send: Send) -> None:
    """Sends a result for each test in turn. Ends early once the process is no longer as good as new."""
    # Before 3.12, `eval` and the step counter took a level each.
    depth, frame = 2 if sys.version_info >= (3, 12) else 4, sys._getframe()
    while frame.f_back:
        depth, frame = depth + 1, frame.f_back
    try:
        program = build(job["code"], "<program>", watched_line=job["watched_line"])
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        for _ in job["tests"]:
            send({"verdict": "syntax", "message": describe(error), "line": getattr(error, "lineno", 0) or 0})
        return
    built = {job["filename"]: program}
    for name, content in job["files"].items():
        # A module that doesn't parse says so when it is imported.
        with suppress(SyntaxError, ValueError):
            if name.endswith(".py") and name not in built:
                built[name] = build(content, name)
    filename = job["filename"] or "solution.py"
    is_on_disk = bool(job["files"] or "/" in filename or job["relaxed_guards"])
    if is_on_disk:
        workspace.lay_out({**job["files"], filename: job["code"]})
    # Files are fresh, and relaxed guards leave nothing behind, because each test then gets a process of its own.
    state = {"trusted": False, "touched": is_on_disk}
    console.redirect_descriptors()
    guard.install(state, job["relaxed_guards"])
    own = {"solution", workspace.module_name(filename)}
    modules.update({name: ModuleType(name) for name in own if "." not in name and f"{name}.py" not in job["files"]})
    loaded, shared = len(modules), guard.snapshot({"builtins", *job["modules"]} - own)
    for test in job["tests"]:
        verdict = run_test(job, built, test, depth, state, send)
        if verdict == "memory" or (verdict != "pass" and job["stop_at_failure"]):
            return
        for space, saved in shared:
            space.update({name: saved[name] for name in OURS if name in saved})
        if state["touched"] or len(modules) != loaded or guard.changed(shared):
            return
