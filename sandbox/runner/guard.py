"""Keeps a program away from the runner, and notices when it changes what the next test would share."""

import inspect
import sys
import traceback
from collections.abc import Callable, Iterable
from gc import disable, enable, isenabled
from operator import is_
from os import O_CREAT, O_RDWR, O_WRONLY
from sys import _getframe, modules
from types import FunctionType
from typing import Any

# Ways to frames and to objects that the program was never handed. The standard library copes with a ValueError here.
INTROSPECTION = frozenset(
    "sys._getframe sys._current_frames sys._current_exceptions sys.settrace sys.setprofile sys.addaudithook "
    "sys.monitoring.register_callback gc.get_objects gc.get_referrers gc.get_referents".split()
)
FRAMES = frozenset({"tb_frame", "gi_frame", "cr_frame", "ag_frame", "gi_code", "cr_code", "ag_code"})
OUTSIDE = (
    "ctypes.",
    "socket.",
    "subprocess.",
    "_posixsubprocess.",
    "_thread.start",
    "os.exec",
    "os.fork",
    "os.kill",
    "os.posix_spawn",
    "os.system",
    "cpython.PyInterpreterState_New",
)
HIDDEN_MODULES = ("js", "pyodide", "pyodide_js", "_pyodide", "_pyodide_core", "ctypes", "_ctypes", "_testcapi")
# Pyodide's `ctypes` is a way towards JavaScript, so it stays hidden there.
RELAXED_MODULES = () if sys.platform == "emscripten" else ("ctypes", "_ctypes")
FRAME_WALKERS: dict[str, Any] = {
    name: vars(traceback)[name]
    for name in ("walk_tb", "_walk_tb_with_full_positions", "clear_frames")
    if name in vars(traceback)
}
# `mock.patch` asks these about a test's function. They read its code, and don't hand it on.
CODE_READERS = [vars(inspect)[name].__code__ for name in ("_has_code_flag", "_signature_from_function")]
FILE_CHANGES = frozenset({"os.mkdir", "os.chdir", "os.symlink", "os.putenv", "os.unsetenv"})

Snapshot = list[tuple[dict[str, Any], dict[str, Any]]]


def hide_modules() -> None:
    for name in [name for name in modules if name.partition(".")[0] in HIDDEN_MODULES]:
        del modules[name]
    sys.meta_path[:] = [finder for finder in sys.meta_path if type(finder).__name__ != "JsFinder"]


def hide_frames() -> None:
    """The stand-ins are made by `eval` so that their globals lead nowhere."""
    # A signal handler would be handed the running frame.
    vars(__import__("_signal"))["signal"] = eval("lambda *_: 0", {})
    # Without frames, `traceback.print_exc` and unittest's `assertRaises` should still work.
    for name in FRAME_WALKERS:
        vars(traceback)[name] = eval("lambda _: ()", {})


def trusted(state: dict[str, bool], function: Callable[..., Any], *arguments: object) -> Any:
    """Lifts the guard for one call, during which no finalizer of the program's may run."""
    collecting = isenabled()
    disable()
    state["trusted"] = True
    try:
        return function(*arguments)
    finally:
        state["trusted"] = False
        if collecting:
            enable()


def is_introspection(event: str, arguments: tuple[Any, ...]) -> bool:
    if event == "import":
        return str.partition(arguments[0], ".")[0] in RELAXED_MODULES
    return event in INTROSPECTION or event in ("object.__getattr__", "code.__new__") or event.startswith("ctypes.")


def install(state: dict[str, bool], relaxed: bool) -> None:
    """Holds for the rest of the process, except within `trusted`. Sets `state["touched"]` on a file change."""
    if relaxed:
        vars(traceback).update(FRAME_WALKERS)

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if state["trusted"] or (relaxed and is_introspection(event, arguments)):
            return
        if event == "object.__getattr__":
            if arguments[1] in FRAMES or (arguments[1] == "__code__" and belongs_to_test(arguments[0])):
                raise ValueError(f"{arguments[1]} is not available in the sandbox")
        elif event in INTROSPECTION or (event == "code.__new__" and not arguments[1].endswith(".py")):
            raise ValueError(f"{event} is not available in the sandbox")
        elif event == "import":
            if str.partition(arguments[0], ".")[0] in HIDDEN_MODULES:
                raise ModuleNotFoundError(f"No module named {arguments[0]!r}")
        elif event in FILE_CHANGES or (event == "open" and arguments[2] & (O_WRONLY | O_RDWR | O_CREAT)):
            state["touched"] = True
        elif event.startswith(OUTSIDE):
            raise PermissionError("threads, processes and the network are not available in the sandbox")

    def belongs_to_test(function: object) -> bool:
        if type(function) is not FunctionType:
            return False
        reader = trusted(state, lambda: _getframe(4).f_code)
        if any(reader is code for code in CODE_READERS):
            return False
        return trusted(state, getattr, function, "__code__").co_filename in ("<test>", "<setup>")

    sys.addaudithook(hook)


def snapshot(names: Iterable[str]) -> Snapshot:
    spaces = [vars(modules[name]) for name in names if name in modules]
    return [(space, space.copy()) for space in spaces]


def changed(before: Snapshot) -> list[str]:
    """The names that were bound anew, by identity: a patch could claim to equal what it replaced."""
    return [
        name
        for space, saved in before
        if len(space) != len(saved) or not all(map(is_, space.values(), saved.values()))
        for name in {*space, *saved}
        if space.get(name, space) is not saved.get(name, saved)
    ]


def replaced(before: Snapshot) -> set[str]:
    """The functions and constants among those names. A module may well add submodules, or fill a cache."""
    return {
        name
        for name in changed(before)
        for _, saved in before
        if callable(saved.get(name)) or type(saved.get(name)) is float
    }
