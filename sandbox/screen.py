"""Tries hundreds of variants of one program in a single run, and prints the most promising.

It runs as a student's program does, under the same guard. Its verdicts are only hints: the variants share a process,
so whatever it picks is run again properly.
"""

import io
import json
import os
import re
import runpy
import sys
from functools import cache, cached_property
from types import CodeType, ModuleType
from typing import Any

Json = dict[str, Any]
Program = list[CodeType]

PASS = 10
# Addresses differ from run to run, and must not steer the search.
ADDRESS = re.compile(r"0x[0-9a-f]+")
LEAST_TICKS = 400
MOST_SOLUTION_TICKS = 2_000
TICKS_IN_ALL = 400_000
TRIED_AFTER_A_FIX = 150
CLEAR_MAJORITY = 0.6
SHOWN_PASSING = 14
SHOWN_FAILING = 12


class Runaway(BaseException):
    """A variant loops, or its data grows, without end."""


class Failure(str):
    """The name of the exception that ended a test."""


class Runner:
    """The variants call `_tick` in each loop and function."""

    def __init__(self, job: Json) -> None:
        self.setup = compile(job["setup"], "<variant>", "exec")
        self.name = job.get("filename", "").removesuffix(".py").replace("/", ".")
        self.main = job.get("main", "").removesuffix(".py").replace("/", ".")
        self.helpers = [name.removesuffix(".py") for name in os.listdir() if name.endswith(".py")]
        self.spent = self.ticks = self.limit = self.largest = 0

    def tick(self, variables: Json) -> bool:
        self.ticks += 1
        if self.ticks > self.limit:
            raise Runaway
        is_due = self.ticks > 8 and self.ticks % 4 == 0
        if is_due and max(map(sys.getsizeof, variables.values()), default=0) > self.largest:
            raise Runaway
        return True

    def new_space(self) -> Json:
        """The case's other modules may import the program, so they are loaded again with each variant."""
        if not self.name:
            return {}
        for name in self.helpers:
            sys.modules.pop(name, None)
        module = sys.modules[self.name] = ModuleType(self.name)
        return vars(module)

    def run(self, program: Program, test: Json) -> Any:
        self.ticks, self.limit, self.largest = 0, test["limit"], 20_000 + 40 * len(test["input"])
        space = self.new_space()
        space.update(_tick=self.tick, __name__="program", print=ignore)
        try:
            if test["kind"] == "stdio":
                return self.printed(program, test["input"], space)
            for piece in (self.setup, *program):
                exec(piece, space)
            return eval(test["code"], space)
        except BaseException as error:
            return Failure(type(error).__name__)
        finally:
            self.spent += self.ticks

    def printed(self, program: Program, text: str, space: Json) -> list[str]:
        sys.stdin, sys.stdout = io.TextIOWrapper(io.BytesIO(text.encode())), io.StringIO()
        output = sys.stdout
        space.update(__name__=self.name if self.main else "__main__", print=print, input=read_line)
        try:
            for piece in (self.setup, *program):
                exec(piece, space)
            if self.main:
                runpy.run_module(self.main, {"input": read_line}, "__main__")
        except SystemExit:
            pass
        return output.getvalue().split()


def ignore(*_values: object, **_options: object) -> None:
    pass


def read_line(_prompt: object = "") -> str:
    return next(sys.stdin).removesuffix("\n")


@cache
def compiled_piece(source: str) -> CodeType | int:
    try:
        return compile(source, "<variant>", "exec")
    except Exception as error:
        return getattr(error, "lineno", 0) or 0


def compiled(pieces: list[str]) -> Program | int:
    """The code, or the line that doesn't parse. Variants share most of their pieces, and each is compiled once."""
    program, lines = [], 0
    for piece in pieces:
        code = compiled_piece(piece)
        if isinstance(code, int):
            return lines + code
        program.append(code)
        lines += piece.count("\n")
    return program


def is_code(source: str) -> bool:
    return isinstance(compiled_piece(source), CodeType)


def prepared(test: Json) -> Json:
    kind, text, expected = test["kind"], test["input"], test["expected"]
    if kind == "stdio":
        return {**test, "limit": MOST_SOLUTION_TICKS, "answer": expected.split()}
    code = compile(text.strip(), "<variant>", "eval" if kind == "call" else "exec")
    return {**test, "limit": MOST_SOLUTION_TICKS, "code": code, "answer": eval(expected or "None", {})}


def credit(result: Any, answer: Any) -> int:
    """Partial credit tells the search that it is getting warmer."""
    if type(result) is Failure:
        return {"Runaway": 0, "NameError": 0, "UnboundLocalError": 1, "AssertionError": 4}.get(result, 2)
    try:
        if type(result) is not type(answer):
            return PASS if type(answer) is float and result == answer else 3
        if result == answer or (type(answer) is float and abs(result - answer) < 1e-9):
            return PASS
        if type(answer) in (list, tuple, str):
            return 4 + (len(result) == len(answer)) + (len(result) > 0 and all(map(answer.__contains__, result)))
    except Exception:
        return 3
    return 4


def usable(tests: list[Json], solution: Program, runner: Runner) -> list[Json]:
    """The tests that the solution passes here, and quickly."""
    kept = []
    for test in tests:
        if credit(runner.run(solution, test), test["answer"]) == PASS:
            kept.append({**test, "limit": max(LEAST_TICKS, 10 * runner.ticks)})
    return kept


class Probes:
    """Calls near the tests', with the first solution's answers. The others are asked only about a disputed call."""

    def __init__(self, calls: list[str], solutions: list[Program], tests: list[Json], runner: Runner) -> None:
        self.calls, self.solutions, self.tests, self.runner = calls, solutions, tests, runner

    @cached_property
    def answered(self) -> list[Json]:
        probes = []
        for call in filter(is_code, self.calls if self.solutions else []):
            probe = prepared({"kind": "call", "input": call, "expected": ""})
            answer = self.runner.run(self.solutions[0], probe)
            if credit(answer, answer) == PASS:
                probes.append({**probe, "answer": answer, "limit": max(LEAST_TICKS, 10 * self.runner.ticks)})
        return probes

    @cached_property
    def voters(self) -> list[Program]:
        return [other for other in self.solutions[1:] if len(usable(self.tests, other, self.runner)) == len(self.tests)]

    def is_right(self, program: Program, probe: Json) -> bool:
        return credit(self.runner.run(program, probe), probe["answer"]) == PASS

    def is_settled(self, probe: Json) -> bool:
        """Programs that pass the tests can be wrong too. A call with no clear majority is outside the task."""
        if "settled" not in probe:
            patient = {**probe, "limit": max(probe["limit"], MOST_SOLUTION_TICKS)}
            votes = 1 + sum(self.is_right(voter, patient) for voter in self.voters)
            probe["settled"] = votes >= CLEAR_MAJORITY * (1 + len(self.voters))
        return bool(probe["settled"])

    def catch(self, program: Program, right_in: Program | None = None) -> bool:
        """Whether the program is wrong on any call, or on any that `right_in` gets right."""
        for index, probe in enumerate(self.answered):
            if not probe.get("settled", True) or self.is_right(program, probe):
                continue
            if (right_in is None or self.is_right(right_in, probe)) and self.is_settled(probe):
                self.answered.insert(0, self.answered.pop(index))
                return True
        return False


def behaviour(program: Program, tests: list[Json], floor: int, runner: Runner) -> tuple[int, str]:
    """The score, and what tells this behaviour from others. It gives up once the score can't reach `floor`."""
    score, results = PASS * len(tests), []
    for index, test in enumerate(tests):
        result = runner.run(program, test)
        score -= PASS - credit(result, test["answer"])
        results.append(result)
        if type(result) is Failure and result == "Runaway":
            score -= PASS * (len(tests) - 1 - index)
            break
        if score < floor:
            if floor == PASS * len(tests):
                tests.insert(0, tests.pop(index))  # What catches one variant will likely catch the next.
            return score, ""
    try:
        return score, ADDRESS.sub("", repr(results))
    except Exception:
        return score, ""


def screen(job: Json) -> str:
    """`index:score:holds:breaks` for each. A score is out of 100, and below 0 for a variant that doesn't parse."""
    runner = Runner(job)

    def load(numbers: list[int]) -> Program | int:
        return compiled([job["pieces"][number] for number in numbers])

    solutions = [code for code in map(load, job["solutions"]) if isinstance(code, list)]
    tests = [prepared(test) for test in job["tests"]]
    tests = usable(tests, solutions[0], runner) if solutions else tests
    if not tests:
        return "unusable"
    full, parent = PASS * len(tests), load(job["parent"])
    floor, seen = -1000, {""}
    if isinstance(parent, list):
        # What the parent passes goes first: most variants break it, and are given up at once.
        tests.sort(key=lambda test: -credit(runner.run(parent, test), test["answer"]))
        floor, signature = behaviour(parent, tests, 0, runner)
        seen.add(signature)
    floor = full if job["passing_only"] else floor
    probes, last = Probes(job["probes"], solutions, list(tests), runner), len(job["variants"])
    passing: list[tuple[int, int, int, int]] = []
    failing: list[tuple[int, int, int, int]] = []
    for index, variant in enumerate(job["variants"]):
        if runner.spent > TICKS_IN_ALL or index > last:
            break
        program = load(variant)
        if isinstance(program, int):
            if isinstance(parent, int) and program > parent and not job["passing_only"]:
                failing.append((index, min(program - 1000, -1), 0, 0))
            continue
        score, signature = behaviour(program, tests, floor, runner)
        if score == full:
            holds = not probes.catch(program)
            breaks = not holds and isinstance(parent, list) and probes.catch(program, right_in=parent)
            passing.append((index, 100, int(holds), int(breaks)))
            last = min(last, index + TRIED_AFTER_A_FIX) if holds else last
        elif score >= floor and signature not in seen:
            seen.add(signature)
            failing.append((index, 100 * score // full, 0, 0))
    passing.sort(key=lambda found: (-found[2], found[3]))
    failing.sort(key=lambda found: -found[1])
    return " ".join(":".join(map(str, found)) for found in passing[:SHOWN_PASSING] + failing[:SHOWN_FAILING])


def main() -> None:
    output = sys.stdout
    try:
        report = screen(json.loads(sys.stdin.read()))
    finally:
        sys.stdout = output
    print("screened", report)


main()
