"""Runs one test with unittest, pytest or doctest.

Each function raises whatever ended the test, so that the caller reports it as it would a failed assert.
"""

import ast
import os
import sys
from collections.abc import Callable
from importlib import import_module
from importlib.machinery import ModuleSpec
from io import StringIO
from sys import modules
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any

from instrument import COMPARE, build, call, constant
from values import scrub

Json = dict[str, Any]

PAIRED = {f"assert{kind}Equal" for kind in ("", "Almost", "Dict", "List", "MultiLine", "Sequence", "Set", "Tuple")}
PAIRED.add("assertIs")
PYTEST_OPTIONS = "--assert=plain --capture=no -p no:terminal -p no:cacheprovider -p no:faulthandler".split()
SKIPPED = "The test is skipped, or expected to fail"


def calls_program(node: ast.expr) -> bool:
    """Tells the value under test from the expected one, which teachers put on either side."""
    called = [ast.unparse(part.func) for part in ast.walk(node) if isinstance(part, ast.Call)]
    return any(not name.endswith(("approx", "set", "float")) for name in called)


def compared(left: ast.expr, right: ast.expr) -> Json:
    is_named = isinstance(left, ast.Name) and left.id.startswith(("expected", "want"))
    is_data = isinstance(left, ast.Constant | ast.List | ast.Tuple | ast.Dict | ast.Set | ast.UnaryOp)
    swapped = is_named or (is_data and not calls_program(left)) or (calls_program(right) and not calls_program(left))
    subject = right if swapped else left
    is_call = isinstance(subject, ast.Call)
    names = [part.id for part in ast.walk(subject) if isinstance(part, ast.Name)] if is_call else []
    return {"text": ast.unparse(subject), "swapped": swapped, "is_call": is_call, "names": [*dict.fromkeys(names)]}


def subject_of(statement: ast.AST) -> Json | None:
    """What an assertion is about. Also has `assertEqual` and its like show their two values to the runner."""
    match statement:
        case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq() | ast.Is()], comparators=[right])):
            return compared(left, right)
        case ast.Assert(test=condition):
            return {"text": ast.unparse(condition)}
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), args=[left, right, *rest]) as assertion) if (
            name in PAIRED and ast.Starred not in (type(left), type(right))
        ):
            pair = call(COMPARE, [constant("Pair", left), left, right], left)
            assertion.args = [ast.copy_location(ast.Starred(pair, ast.Load()), left), *rest]
            return compared(left, right)
        case ast.Expr(value=ast.Call(func=ast.Attribute(attr=name), args=[_, *_] as arguments)):
            subject = next(filter(calls_program, arguments), arguments[0])
            return {"text": ast.unparse(subject)} if name.startswith("assert") else None
        case ast.With(body=[*_, ast.Expr() | ast.Assign() as last]):
            return {"text": ast.unparse(last.value)}
    return None


def starts_tests(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(value=ast.Call(func=function)):
            name = ast.unparse(function)
            return name.startswith("test") or name.endswith("main")
    return isinstance(statement, ast.Assert)


def read_test_file(source: str) -> tuple[ast.Module, Json]:
    """The file without the lines that run tests as it loads, and the subject of the assertion on each line."""
    tree = ast.parse(source.removeprefix("\ufeff"), "<test>")
    tree.body = [statement for statement in tree.body if not starts_tests(statement)]
    subjects: Json = {}
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.stmt) and (subject := subject_of(node)):
            last = node.lineno if isinstance(node, ast.With) else node.end_lineno or node.lineno
            subjects |= {str(line): subject for line in range(node.lineno, last + 1)}
    return tree, subjects


def load_test_file(path: str, code: CodeType, space: Json, framework: str) -> ModuleType:
    """The file starts with the program's names, since tests that come in a table's cell import nothing."""
    name = path.removesuffix(".py").rpartition("/")[2]
    module = modules[name] = ModuleType(name)
    vars(module).update({key: value for key, value in space.items() if not key.startswith("__")})
    vars(module).update(__builtins__=space["__builtins__"], __file__=os.path.abspath(path))
    vars(module).update({framework: import_module(framework), "__spec__": ModuleSpec(name, None)})
    exec(code, vars(module))
    return module


def run_unittest(name: str, code: CodeType, space: Json) -> None:
    import unittest

    path, suite, method = name.split("::")
    module = load_test_file(path, code, space, "unittest")
    errors: dict[object, Any] = {}
    passed: list[object] = []
    # Built-in methods only, which lead nowhere. With no `addSubTest`, the first subtest that fails ends the test.
    result: Any = SimpleNamespace(shouldStop=False, failfast=False, startTest=id, stopTest=id, addSkip=slice)
    result.addError = result.addFailure = result.addExpectedFailure = errors.setdefault
    result.addSuccess, result.addUnexpectedSuccess, result.addDuration = passed.append, id, slice
    try:
        unittest.TestSuite([getattr(module, suite)(method)]).run(result)
    finally:
        modules.pop(module.__name__, None)
    for _, error, _ in errors.values():
        raise error
    if not passed:
        raise unittest.SkipTest(SKIPPED)


def keep_rows(function: Any, rows: list[int]) -> None:
    """Leaves one row in each of a function's parametrize marks. `rows` are in the order of the source."""
    import pytest

    for index, mark in enumerate(function.pytestmark):
        if mark.name == "parametrize":
            row = list(mark.args[1])[rows.pop()]
            indirect = mark.kwargs.get("indirect", False)
            function.pytestmark[index] = pytest.mark.parametrize(mark.args[0], [row], indirect=indirect).mark


def run_pytest(name: str, code: CodeType, space: Json) -> None:
    import pytest

    node, _, rows = name.removesuffix("]").partition("[")
    path, *scopes = node.split("::")
    target = load_test_file(path, code, space, "pytest")
    if rows:
        for scope in scopes:
            target = getattr(target, scope)
        keep_rows(target, [int(row) for row in rows.split("-")])
    # pytest wants a file to collect, and then finds its module already loaded.
    os.makedirs(os.path.dirname(path) or ".", exist_ok=True)
    open(path, "ab").close()
    errors: list[BaseException] = []
    passed: list[bool] = []

    class Outcomes:
        def pytest_exception_interact(self, call: Any) -> None:
            errors.append(call.excinfo.value)

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.when == "call":
                passed.append(report.passed)

    folders = ["--rootdir=.", f"--basetemp={os.path.abspath('.pytest')}"]
    status = pytest.main([node, "--maxfail=1", *folders, *PYTEST_OPTIONS], plugins=[Outcomes()])
    for error in errors:
        if isinstance(error, pytest.FixtureLookupError):
            raise LookupError(f"pytest has no fixture {error.argname!r}. Define it, or install its plugin")
        if isinstance(error, pytest.fail.Exception):
            raise AssertionError(error.msg).with_traceback(error.__traceback__)
        raise error
    if status != 0 or not any(passed):
        raise RuntimeError(SKIPPED if status == 0 else f"pytest could not run {node}")


def run_doctest(text: str, bound: Callable[[CodeType], CodeType], space: Json) -> Json:
    """Returns the verdict. doctest's own runner would need a debugger, and would count no steps."""
    import doctest

    matches = doctest.OutputChecker().check_output
    for example in doctest.DocTestParser().get_examples(text):
        flags = sum(flag for flag, is_on in example.options.items() if is_on)
        if flags & doctest.SKIP:
            continue
        code, wanted = bound(build(example.source, "<test>", "single")), example.want
        output, console = StringIO(), sys.stdout
        sys.stdout = output
        try:
            exec(code, space)
            got, wanted = output.getvalue(), example.exc_msg or wanted
            is_right = example.exc_msg is None and matches(wanted, got, flags)
        except Exception as error:
            if example.exc_msg is None or isinstance(error, MemoryError):
                raise
            got, wanted = f"{type(error).__name__}: {error}".removesuffix(": ") + "\n", example.exc_msg
            # An exception is written with its module's name, which here is the sandbox's choice.
            kind, colon, detail = wanted.partition(":")
            kind = kind.rpartition(".")[2]
            is_named = flags & doctest.IGNORE_EXCEPTION_DETAIL and kind.strip() == type(error).__name__
            is_right = is_named or matches(kind + colon + detail, got, flags)
        finally:
            sys.stdout = console
            console.write(output.getvalue())
        if not is_right:
            got, wanted = (part.rstrip().replace("\n", "\\n") or "nothing" for part in (got, wanted))
            message = f"{ast.unparse(ast.parse(example.source))} gave {scrub(got, 150)}, expected {wanted}"
            return {"verdict": "wrong", "actual": scrub(got), "message": scrub(message)}
    return {"verdict": "pass"}
