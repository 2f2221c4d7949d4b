"""Finds the tests that unittest, pytest or doctest will run, and shows each as its own few lines."""

import ast
import copy
import doctest
import itertools
from collections.abc import Iterator

from expressions import Unsupported, last_name, substitute
from plain_tests import Test, is_sequence
from program_imports import Imports
from pytest_cases import MAX_CASES, Values, is_skipped, items_of, parametrizations

Function = ast.FunctionDef | ast.AsyncFunctionDef
Classes = dict[str, ast.ClassDef]


def lineage(suite: ast.ClassDef, classes: Classes) -> list[ast.ClassDef]:
    """A class and those of its ancestors that the file defines, the nearest first."""
    others = {name: other for name, other in classes.items() if name != suite.name}
    parents = [others[name] for name in map(last_name, suite.bases) if name in others]
    return [suite, *(ancestor for parent in parents for ancestor in lineage(parent, others))]


def is_test_case(suite: ast.ClassDef, classes: Classes) -> bool:
    bases = [last_name(base) for ancestor in lineage(suite, classes) for base in ancestor.bases]
    return any("Test" in base and base not in classes for base in bases)


def methods_of(suite: ast.ClassDef, classes: Classes) -> dict[str, Function]:
    parts = [part for ancestor in reversed(lineage(suite, classes)) for part in ancestor.body]
    return {part.name: part for part in parts if isinstance(part, Function)}


def rows_of(function: Function, constants: Values) -> list[list[ast.expr]]:
    """The rows of each parametrize mark. None at all if any can't be told without running the file."""
    try:
        rows = [items_of(substitute(mark.args[1], constants)) for mark in parametrizations(function)]
    except (Unsupported, IndexError):
        return []
    return [] if any(isinstance(row, ast.Starred) for listed in rows for row in listed) else rows


def is_skipped_row(row: ast.expr) -> bool:
    return isinstance(row, ast.Call) and is_skipped([word.value for word in row.keywords if word.arg == "marks"])


def framework_tests(kind: str, name: str, function: Function, constants: Values) -> Iterator[Test]:
    """One test, or one for each parametrized case, whose name then ends with its rows' numbers."""
    choices = itertools.product(*(enumerate(rows) for rows in rows_of(function, constants)))
    for chosen in itertools.islice(choices, MAX_CASES):
        if any(is_skipped_row(row) for _, row in chosen):
            continue
        shown = copy.deepcopy(function)
        for mark, (_, row) in zip(parametrizations(shown), chosen, strict=False):
            mark.args[1] = ast.List([row], ast.Load())
            mark.keywords = [word for word in mark.keywords if word.arg != "ids"]
        rows = f"[{'-'.join(str(number) for number, _ in chosen)}]" if chosen else ""
        yield {"kind": kind, "input": ast.unparse(shown), "expected": "", "name": name + rows}


def example_text(example: doctest.Example, source: str) -> str:
    names = {flag: name for name, flag in doctest.OPTIONFLAGS_BY_NAME.items()}
    options = ", ".join(f"+{names[flag]}" for flag, is_on in example.options.items() if is_on)
    directive = f"  # doctest: {options}" if options else ""
    return ">>> " + source.replace("\n", "\n... ") + f"{directive}\n{example.want}"


def doctests(text: str, name: str, imports: Imports) -> list[Test]:
    """Examples that only look at a value are tests of their own. Those that build on each other make one."""
    examples = [
        (example, module)
        for example in doctest.DocTestParser().get_examples(text, name)
        if not example.options.get(doctest.SKIP) and (module := imports.without(example.source, name)).body
    ]
    texts = [example_text(example, ast.unparse(module)) for example, module in examples]
    checks: list[ast.stmt] = []
    for example, module in examples:
        match module.body:
            case [ast.Expr(value=value)] if example.want:
                checks.append(ast.Assert(ast.Compare(value, [ast.Eq()], [ast.Constant(example.want)])))
    if len(checks) < len(examples) or is_sequence(checks):
        texts = ["".join(texts)]
    return [{"kind": "doctest", "input": text, "expected": ""} for text in texts]


def docstrings_of(module: ast.Module) -> list[str]:
    nodes = (node for node in ast.walk(module) if isinstance(node, ast.Module | ast.ClassDef | Function))
    return [text for node in nodes if ">>>" in (text := ast.get_docstring(node) or "")]
