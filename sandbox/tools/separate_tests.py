"""Turns test files into tests that each run alone: in the plain form where that is enough, else by their framework."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from assert_scripts import flattened, is_checking
from expressions import Unsupported, last_name, reads
from framework_tests import Classes, Function, docstrings_of, doctests, framework_tests, is_test_case, methods_of
from plain_asserts import holds
from plain_tests import Scope, Test, is_sequence, keep_changes, keep_effect, remember, tests_in
from program_imports import Imports
from pytest_cases import bodies_of, is_skipped, without_docstring

# What a framework calls around a test, or uses in its place.
HOOKS = re.compile(r"set_?up|tear_?down|pytestmark|pytest_|assertEqual$|run$|__init__$", re.IGNORECASE)


@dataclass
class TestFile:
    name: str
    path: str
    # The file as it was written, which is what a framework runs.
    original: ast.Module
    scope: Scope
    left_out: list[str]

    def leave_out(self, test: str, reason: object) -> None:
        self.left_out.append(f"{self.name}: {test} was left out, since {reason}.")

    def classes(self) -> Classes:
        return {part.name: part for part in self.original.body if isinstance(part, ast.ClassDef)}

    def has_hooks(self) -> bool:
        names = [getattr(part, "name", "") for part in self.original.body if isinstance(part, Function)]
        names += [ast.unparse(part.targets[0]) for part in self.original.body if isinstance(part, ast.Assign)]
        return any(HOOKS.match(name) and name != "run" for name in names)


def plain_tests(function: Function, file: TestFile) -> list[Test]:
    if not isinstance(function, ast.FunctionDef) or file.has_hooks():
        raise Unsupported("it needs its framework")
    bodies = bodies_of(function, file.scope.constants, file.scope.fixtures)
    tests = []
    for body in bodies:
        tests += tests_in(body, file.scope)
        keep_changes(body, file.scope)
    return tests


def is_usable(function: Function, file: TestFile) -> bool:
    if is_skipped(function.decorator_list):
        file.leave_out(function.name, "it is skipped")
    elif not any(map(can_fail, without_docstring(function.body))):
        file.leave_out(function.name, "it checks nothing")
    else:
        return True
    return False


def can_fail(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Assert(test=ast.Constant(value=True)) | ast.Expr(value=ast.Call(func=ast.Name("print"))):
            return False
    return True


def function_tests(function: Function, file: TestFile) -> list[Test]:
    if not is_usable(function, file):
        return []
    try:
        return plain_tests(function, file)
    except Unsupported as reason:
        written = [part for part in file.original.body if isinstance(part, Function) and part.name == function.name]
        if not written:
            file.leave_out(function.name, reason)
            return []
        return list(framework_tests("pytest", f"{file.path}::{function.name}", written[-1], file.scope.constants))


def class_tests(suite: ast.ClassDef, file: TestFile) -> Iterator[Test]:
    """`suite` is without the program's imports. A method keeps the plain form only if it needs nothing of its class."""
    classes = file.classes()
    is_unittest = is_test_case(classes[suite.name], classes)
    methods = methods_of(classes[suite.name], classes)
    stands_alone = not suite.decorator_list and not any(map(HOOKS.match, methods))
    stands_alone &= all(last_name(base) in ("TestCase", "object") for base in suite.bases)
    stands_alone &= not any(last_name(mark) == "fixture" for part in methods.values() for mark in part.decorator_list)
    own = methods_of(suite, {}) if stands_alone else {}
    kind = "unittest" if is_unittest and not re.search(r"\bpytest\b", ast.unparse(file.original)) else "pytest"
    for name, method in methods.items():
        if not name.startswith("test") or is_skipped(suite.decorator_list) or not is_usable(method, file):
            continue
        try:
            tests = plain_tests(own[name], file) if name in own else []
        except Unsupported:
            tests = []
        if tests and (not is_unittest or all(test["kind"] == "call" for test in tests)):
            yield from tests
        else:
            yield from framework_tests(kind, f"{file.path}::{suite.name}::{name}", method, file.scope.constants)


def is_suite(statement: ast.ClassDef, file: TestFile) -> bool:
    classes = file.classes()
    if statement.name not in classes:
        return False
    # A mixin's tests are those of the classes that inherit from it.
    is_mixin = any(statement.name in map(last_name, other.bases) for other in classes.values())
    return is_test_case(classes[statement.name], classes) or ("Test" in statement.name and not is_mixin)


def convert(module: ast.Module, file: TestFile) -> Iterator[Test]:
    functions = {part.name: part for part in module.body if isinstance(part, ast.FunctionDef)}
    statements = flattened(module.body, functions)
    is_stateful = is_sequence([part for part in statements if isinstance(part, ast.Assert)])
    used = reads([module])

    def is_test(function: Function) -> bool:
        """Not a helper that happens to be named so. A function that asserts and is never called is one too."""
        if any(last_name(mark) == "fixture" for mark in function.decorator_list):
            return False
        if function.name.startswith("test"):
            return not (function.args.args and used[function.name] and not function.decorator_list)
        is_unused = not used[function.name] and not function.args.args and not HOOKS.match(function.name)
        return is_unused and not function.name.startswith("_") and holds(function.body, ast.Assert)

    for statement in statements:
        if isinstance(statement, Function) and is_test(statement):
            yield from function_tests(statement, file)
        elif isinstance(statement, ast.ClassDef) and is_suite(statement, file):
            yield from class_tests(statement, file)
        elif is_checking(statement, functions):
            try:
                yield from tests_in([statement], file.scope)
                keep_effect(statement, file.scope, is_stateful)
            except Unsupported as reason:
                file.leave_out("an assert", reason)
        else:
            remember(statement, file.scope)


def path_of(name: str) -> str:
    return re.sub(r"[^\w/]", "_", re.sub(r"\.\w+$", "", name)) + ".py"


def tests_of(source: dict[str, str], conftest: str, imports: Imports, left_out: list[str]) -> list[Test]:
    name, code = source["name"], source["code"]
    try:
        original = ast.parse(code, name)
    except SyntaxError:
        if not re.search(r"^\s*>>> ", code, re.MULTILINE):
            raise
        return doctests(code, name, imports)
    file = TestFile(name, path_of(name), original, Scope(), left_out)
    for statement in imports.without(conftest, "conftest.py").body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef | ast.Assign | ast.Import | ast.ImportFrom):
            remember(statement, file.scope)
    notes = len(left_out)
    tests = list(convert(imports.without(code, name), file))
    tests += [test for text in docstrings_of(original) for test in doctests(text, name, imports)]
    if not tests and len(left_out) == notes:
        left_out.append(f"{name} was left out, since nothing in it can fail. Write its checks as asserts.")
    return tests


def program_name(imported: list[str], request: dict[str, Any]) -> str:
    """Of the modules that nothing else accounts for, the one that a test file is named after, or else the first."""
    helpers = {file["name"] for file in request["modules"]}
    names = [name for name in imported if name and name.split(".")[-1] not in helpers]
    named = [name for name in names if any(name.split(".")[-1] in file["name"] for file in request["files"])]
    return next(iter(named + names), "")


def separate(request: dict[str, Any], libraries: set[str]) -> dict[str, Any]:
    imports = Imports(request.get("program", ""), libraries)
    modules = {file["name"]: file["code"] for file in request["modules"]}
    left_out: list[str] = []
    tests = [
        test for file in request["files"] for test in tests_of(file, modules.get("conftest", ""), imports, left_out)
    ]
    inlined = {name.split(".")[-1] for name in imports.modules} - {"conftest"}
    setup = "\n".join(code for name, code in modules.items() if name in inlined)
    found: dict[str, Any] = {"tests": tests, "setup": setup, "left_out": left_out}
    paths = {test["name"].partition("::")[0] for test in tests if "name" in test}
    program = program_name(imports.modules, request)
    is_patched = any(f"'{program}." in test["input"] for test in tests if test["kind"] == "statements")
    if program not in ("", "solution") and (paths or is_patched):
        found["filename"] = program.replace(".", "/") + ".py"
    if paths:
        if not any(test["kind"] == "pytest" for test in tests):
            modules.pop("conftest", None)
        files = {f"{name}.py": code for name, code in modules.items()}
        files |= {path_of(file["name"]): file["code"] for file in request["files"] if path_of(file["name"]) in paths}
        found["files"] = [{"name": name, "content": code} for name, code in files.items()]
    return found


def main(request: dict[str, Any]) -> dict[str, Any]:
    libraries = set(request.get("libraries", []))
    try:
        found = separate(request, libraries)
        # The modules beside the tests are then files, so the plain tests can import them too.
        if "files" in found and found["setup"]:
            return separate(request, libraries | {file["name"] for file in request["modules"]})
        return found
    except SyntaxError as error:
        return {"error": f"{error.filename}, line {error.lineno}, is not Python ({error.msg}). Mend the tests."}
    except ValueError as error:
        return {"error": f"a doctest can't be read: {error}. Mend the tests."}
    except RecursionError:
        return {"error": "the tests are nested too deeply to read. Write them as simple asserts."}
