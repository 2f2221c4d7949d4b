"""The input, output and sleep that a program sees.

A program can reach everything in this module, so nothing here decides a verdict or holds a secret.
"""

import atexit
import io
import os
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice
from stat import S_IFREG
from typing import Any

# time.sleep(60) then passes any step limit up to ten million.
STEPS_PER_SECOND = 200_000
DEVICES = {"/dev/stdin": 0, "/dev/stdout": 1, "/dev/stderr": 2}
# What lies behind each standard descriptor in the current test.
BUFFERS: dict[int, io.BytesIO] = {}

real_open, real_read, real_write, real_fstat = io.open, os.read, os.write, os.fstat


class Output(io.BytesIO):
    """Keeps what is printed, and halts the test once that passes `cap` bytes."""

    cap: int
    halt: Callable[[], object]

    def write(self, data: Any) -> int:
        written = io.BytesIO.write(self, data)
        if self.tell() > self.cap:
            self.halt()
        return written

    def fileno(self) -> int:
        return 1

    def close(self) -> None:
        """What was printed outlives `sys.stdout.close()`."""


class Input(io.BytesIO):
    def fileno(self) -> int:
        return 0


class Discard(io.BytesIO):
    def write(self, data: Any) -> int:
        return len(data)

    def fileno(self) -> int:
        return 2

    def close(self) -> None:
        """It may be wrapped many times."""


def connect(stdin: str, cap: int, halt: Callable[[], object]) -> Output:
    output = Output()
    output.cap, output.halt = cap, halt
    BUFFERS.update({0: Input(stdin.encode("utf-8", "replace")), 1: output, 2: Discard()})
    streams: dict[str, Any] = {"stdin": io.TextIOWrapper(BUFFERS[0], "utf-8"), "stdout": writer(1), "stderr": writer(2)}
    for name, stream in streams.items():
        stream.mode = "r" if name == "stdin" else "w"
        vars(sys)[name] = vars(sys)[f"__{name}__"] = stream
    atexit._clear()
    allow_big_integers()
    return output


def writer(descriptor: int) -> io.TextIOWrapper:
    errors = "backslashreplace" if descriptor == 2 else "strict"
    return io.TextIOWrapper(BUFFERS[descriptor], "utf-8", errors, newline="\n", write_through=True)


def allow_big_integers() -> None:
    """Python refuses to print over 4,300 digits, to protect servers. Here the clock does that."""
    if hasattr(sys, "set_int_max_str_digits"):
        sys.set_int_max_str_digits(0)


def finish(variables: dict[str, Any], is_script: bool) -> None:
    """What Python does as it exits: a program that has wrapped its output may still hold some of it."""
    if is_script:
        atexit._run_exitfuncs()
    wrappers = [value for value in variables.values() if type(value) in (io.TextIOWrapper, io.BufferedWriter)]
    for stream in (vars(sys).get("stdout"), *wrappers):
        with suppress(BaseException):
            stream.flush()  # type: ignore[union-attr]


def make_input(output: Output, prompts: list[tuple[int, int]]) -> Callable[..., str]:
    """An `input` that notes where its prompts lie in the output, so that it can be judged without them too."""

    def flush() -> None:
        with suppress(AttributeError):
            sys.stdout.flush()

    def input(prompt: object = "", /) -> str:
        flush()
        start = output.tell()
        sys.stdout.write(str(prompt))
        flush()
        if output.tell() > start:
            prompts.append((start, output.tell()))
        line: str = sys.stdin.readline()
        if not line:
            raise EOFError("EOF when reading a line")
        return line.removesuffix("\n")

    return input


def open(file: Any, mode: str = "r", *arguments: Any, **options: Any) -> Any:
    """Contest programs read their input with `open(0)`."""
    descriptor = DEVICES.get(file) if type(file) is str else file
    if type(descriptor) is not int or descriptor not in BUFFERS:
        return real_open(file, mode, *arguments, **options)
    if "b" in mode:
        return BUFFERS[descriptor]
    return writer(descriptor) if descriptor else sys.__stdin__


def read(descriptor: int, length: int, /) -> bytes:
    return BUFFERS[0].read(length) if descriptor == 0 else real_read(descriptor, length)


def write(descriptor: int, data: Any, /) -> int:
    return BUFFERS[descriptor].write(data) if descriptor in (1, 2) else real_write(descriptor, data)


def fstat(fd: int) -> os.stat_result:
    if fd != 0:
        return real_fstat(fd)
    return os.stat_result((S_IFREG, 0, 0, 1, 0, 0, len(BUFFERS[0].getvalue()), 0, 0, 0))


def redirect_descriptors() -> None:
    """Descriptors 0 to 2 lead to the test's input and output. Like built-ins, these don't bind to a class."""
    vars(io)["open"] = staticmethod(open)
    vars(os).update(read=staticmethod(read), write=staticmethod(write), fstat=staticmethod(fstat))


def make_sleep(budget: Iterator[bool], halt: Callable[[], object]) -> Callable[[float], None]:
    def sleep(seconds: float, /) -> None:
        if seconds < 0:
            raise ValueError("sleep length must be non-negative")
        deque(islice(budget, int(min(seconds * STEPS_PER_SECOND, 2**31 - 1))), 0)
        if not next(budget, False):
            halt()

    return sleep
