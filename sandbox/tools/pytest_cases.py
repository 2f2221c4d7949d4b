"""Expands a test function into one body for each set of its parameters, with its fixtures written in."""

import ast
import copy
import itertools

from expressions import Unsupported, binds, evaluate, expression, last_name, reads, substitute
from plain_asserts import holds

MAX_CASES = 5000
PLAIN_MARKS = ("parametrize", "timeout", "slow")
Values = dict[str, ast.expr]


def is_skipped(marks: list[ast.expr]) -> bool:
    parts = [part for mark in marks for part in getattr(mark, "elts", [mark])]
    return any(last_name(part) in ("skip", "xfail", "expectedFailure") for part in parts)


def parametrizations(test: ast.FunctionDef | ast.AsyncFunctionDef) -> list[ast.Call]:
    return [mark for mark in test.decorator_list if isinstance(mark, ast.Call) and last_name(mark) == "parametrize"]


def items_of(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.List | ast.Tuple):
        return node.elts
    try:
        return [expression(repr(item)) for item in evaluate(node)]
    except (TypeError, SyntaxError) as error:
        raise Unsupported("its parameters are not a list of plain data") from error


def parameter_sets(mark: ast.Call, constants: Values) -> list[Values]:
    if len(mark.args) < 2 or any(word.arg == "indirect" for word in mark.keywords):
        raise Unsupported("its parametrize mark doesn't give names and values in order")
    given = evaluate(mark.args[0])
    names = [name.strip() for name in given.split(",") if name.strip()] if isinstance(given, str) else list(given)
    sets = []
    for row in items_of(substitute(mark.args[1], constants)):
        if isinstance(row, ast.Call) and last_name(row) == "param":
            if is_skipped([word.value for word in row.keywords if word.arg == "marks"]):
                continue
            values = row.args
        else:
            values = [row] if len(names) == 1 and isinstance(given, str) else items_of(row)
        if len(values) != len(names):
            raise Unsupported(f"a row of its parameters has {len(values)} values for {len(names)} names")
        sets.append(dict(zip(names, values, strict=True)))
    return sets


def without_docstring(body: list[ast.stmt]) -> list[ast.stmt]:
    return [part for part in body if not (isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant))]


def fixture_code(name: str, fixtures: dict[str, ast.FunctionDef], done: set[str]) -> list[ast.stmt]:
    """A fixture's statements up to its result, which they assign to its name. Its teardown isn't needed."""
    if name in done:
        return []
    done.add(name)
    if name not in fixtures or any("params=" in ast.unparse(mark) for mark in fixtures[name].decorator_list):
        raise Unsupported(f"it needs the fixture `{name}`")
    code = [part for need in fixtures[name].args.args for part in fixture_code(need.arg, fixtures, done)]
    for part in copy.deepcopy(without_docstring(fixtures[name].body)):
        match part:
            case ast.Return(value=result) | ast.Expr(value=ast.Yield(value=result)):
                value = ast.unparse(result) if result else "None"
                return code if value == name else code + ast.parse(f"{name} = {value}").body
        if any(isinstance(node, ast.Yield) for node in ast.walk(part)):
            raise Unsupported(f"it needs the fixture `{name}`")
        code.append(part)
    return code


def without_skips(body: list[ast.stmt], values: Values) -> list[ast.stmt] | None:
    """None if the test skips itself. A condition that can't be told is left to the run of the correct program."""
    kept: list[ast.stmt] = []
    for part in body:
        match part:
            case ast.Expr(value=ast.Call() as call) if ast.unparse(call.func) == "pytest.skip":
                return None
            case ast.If(body=[ast.Expr(value=ast.Call() as call)], orelse=[]) if last_name(call) == "skip":
                try:
                    if evaluate(substitute(part.test, values)):
                        return None
                except Unsupported:
                    continue
            case ast.Return(value=ast.Compare() as result) if part is body[-1]:
                kept.append(ast.Assert(result))  # pytest ignores what a test returns.
            case _ if not isinstance(part, ast.FunctionDef | ast.ClassDef) and holds([part], ast.Return):
                raise Unsupported("it returns early")
            case _:
                kept.append(part)
    return kept


def with_values(body: list[ast.stmt], values: Values) -> list[ast.stmt]:
    """A value is written in where that can't change the meaning, and otherwise assigned first."""
    body = [substitute(part, values, only_items=True) for part in body]
    uses, rebound = reads(body), binds(body)
    has_loop = any(
        isinstance(node, ast.For | ast.While | ast.comprehension) for part in body for node in ast.walk(part)
    )
    inline = {
        name: value
        for name, value in values.items()
        if name not in rebound and (isinstance(value, ast.Constant) or (uses[name] <= 1 and not has_loop))
    }
    assigned = "\n".join(f"{name} = {ast.unparse(value)}" for name, value in values.items() if name not in inline)
    return ast.parse(assigned).body + [substitute(part, inline) for part in body]


def is_only_patched(test: ast.FunctionDef) -> bool:
    """Whether `mock.patch` gives the test all of its arguments, so that it can simply be called."""
    marks = [mark for mark in test.decorator_list if isinstance(mark, ast.Call)]
    if not marks or len(marks) < len(test.decorator_list) or any("patch" not in ast.unparse(m.func) for m in marks):
        return False
    # A patch that is given its replacement passes no mock.
    targets = {"patch": 1, "object": 2}
    mocks = [m for m in marks if len(m.args) == targets.get(last_name(m)) and all(k.arg != "new" for k in m.keywords)]
    return len(mocks) == len(test.args.args)


def bodies_of(test: ast.FunctionDef, constants: Values, fixtures: dict[str, ast.FunctionDef]) -> list[list[ast.stmt]]:
    if is_only_patched(test):
        return [[test, ast.Expr(expression(f"{test.name}()"))]]
    if any(last_name(mark) not in PLAIN_MARKS for mark in test.decorator_list):
        raise Unsupported("it has a decorator")
    marks = parametrizations(test)
    bodies = []
    for number, sets in enumerate(itertools.product(*(parameter_sets(mark, constants) for mark in marks))):
        if number == MAX_CASES:
            raise Unsupported(f"it has over {MAX_CASES} sets of parameters")
        values = {name: value for chosen in sets for name, value in chosen.items()}
        done = {"self", *values}
        automatic = [name for name, fixture in fixtures.items() if "autouse=True" in ast.unparse(fixture)]
        needs = automatic + [argument.arg for argument in test.args.args]
        prepared = [part for name in needs for part in fixture_code(name, fixtures, done)]
        body = without_skips(without_docstring(test.body), values)
        if body is not None:
            bodies.append(with_values(prepared + body, values))
    return bodies
