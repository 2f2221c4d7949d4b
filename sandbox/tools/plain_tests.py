"""Makes tests that need no framework: each is a call, or a few statements with all that they depend on."""

import ast
from dataclasses import dataclass, field
from typing import TypeGuard

from expressions import Unsupported, assigned_name, binds, is_literal, last_name, reads, root_name, substitute
from plain_asserts import is_approx, plain

Test = dict[str, str]
# What only pytest provides, by any of its usual names.
PYTEST_NAMES = {"self", "pytest", "approx", "raises", "fail", "warns"}


@dataclass
class Scope:
    """What a file has set up so far."""

    statements: list[ast.stmt] = field(default_factory=list)
    constants: dict[str, ast.expr] = field(default_factory=dict)
    fixtures: dict[str, ast.FunctionDef] = field(default_factory=dict)
    # For the calls of earlier asserts among `statements`, the objects that each was given.
    touched: dict[ast.stmt, set[str]] = field(default_factory=dict)

    def variables(self) -> set[str]:
        return binds(part for part in self.statements if isinstance(part, ast.Assign))


def changed_name(statement: ast.stmt) -> str:
    """The object that a statement plainly changes: `a` for `a.b = 1`, `a[0] += 1` and `a.append(1)`."""
    match statement:
        case ast.Assign(targets=[target]) | ast.AugAssign(target=target) if not isinstance(target, ast.Name):
            return root_name(target)
        case ast.Expr(value=ast.Call(func=ast.Attribute() as method)):
            return root_name(method)
    return ""


def needed(scope: Scope, body: list[ast.stmt]) -> list[ast.stmt]:
    """The earlier statements on which a body depends. One that binds nothing may change anything, so it is kept."""
    names = set(reads(body))
    kept: list[ast.stmt] = []
    while True:
        more = [part for part in scope.statements if part not in kept and may_change(part, names, scope)]
        if not more:
            return [part for part in scope.statements if part in kept]
        kept += more
        names |= set(reads(more))


def may_change(statement: ast.stmt, names: set[str], scope: Scope) -> bool:
    if statement in scope.touched:
        return bool(scope.touched[statement] & names)
    bound, changed = binds([statement]), changed_name(statement)
    given = set(reads([statement])) & scope.variables() if is_acting(statement) else set()
    return bool((bound | given | {changed}) & names) or (bound <= {"*"} and not changed)


def is_acting(statement: ast.stmt) -> bool:
    """A loop, or `top = stack.pop()`, may change the objects that it names as well as bind a variable."""
    match statement:
        case ast.For() | ast.While() | ast.With() | ast.Assign(value=ast.Call(func=ast.Attribute())):
            return True
    return False


def inlined(body: list[ast.stmt]) -> list[ast.stmt]:
    """`result = f(1)` and then `assert result == 2` read better as one line."""
    pairs = [assigned_name(part) for part in body[:-1]]
    uses = reads(body)
    values: dict[str, ast.expr] = {}
    if not isinstance(body[-1], ast.Assert) or not all(pair and uses[pair[0]] == 1 for pair in pairs):
        return body
    # The order of two calls might matter, and so might the number of times that a value is made.
    repeats = any(isinstance(node, ast.comprehension | ast.Lambda) for part in body for node in ast.walk(part))
    if repeats or sum(not is_literal(value) for _, value in filter(None, pairs)) > 1:
        return body
    for name, value in filter(None, pairs):
        values[name] = substitute(value, values)
    return [substitute(body[-1], values)]


def as_test(body: list[ast.stmt]) -> Test:
    match body:
        case [ast.Assert(test=ast.Compare(left=ast.Call() as call, ops=[ast.Eq()], comparators=[expected]))]:
            if is_literal(expected):
                return {"kind": "call", "input": ast.unparse(call), "expected": ast.unparse(expected)}
    code = ast.unparse(ast.fix_missing_locations(ast.Module(body, [])))
    return {"kind": "statements", "input": code, "expected": ""}


def is_sequence(checks: list[ast.stmt]) -> bool:
    """Whether the program seems to keep state between checks: a call has no argument, or comes again to differ."""
    seen: dict[str, str] = {}
    for check in checks:
        match effect_of(check):
            case ast.Expr(value=ast.Call(func=ast.Name()) as call):
                is_bare = not call.args and not call.keywords
                is_equality = isinstance(check, ast.Assert) and as_test([check])["kind"] == "call"
                text = ast.unparse(check)
                if is_bare or (is_equality and seen.setdefault(ast.unparse(call), text) != text):
                    return len(checks) > 1
    return False


def parts_of(body: list[ast.stmt], shared: set[str]) -> list[list[ast.stmt]]:
    """Asserts that share no variable are separate tests, so that each failure can be seen."""
    if set(reads(body)) & shared or not all(isinstance(part, ast.Assert) for part in body) or is_sequence(body):
        return [body]
    parts: list[list[ast.stmt]] = []
    for part in body:
        match part:
            case ast.Assert(test=ast.BoolOp(op=ast.And(), values=conditions)):
                parts += [[ast.Assert(condition)] for condition in conditions]
            case ast.Assert(test=ast.Constant(value=True)):
                continue
            case _:
                parts.append([part])
    return parts


def needs_pytest(body: list[ast.stmt]) -> bool:
    nodes = [node for part in body for node in ast.walk(part)]
    compared = [node.test for node in nodes if isinstance(node, ast.Assert) and isinstance(node.test, ast.Compare)]
    known = sum(isinstance(test.ops[0], ast.Eq) and is_approx(test.comparators[0]) for test in compared)
    uses = reads(body)
    uses["pytest"] -= known
    own = binds(body) | {node.arg for node in nodes if isinstance(node, ast.arg)}
    # Of what `raises` catches, the plain form has only the value and the type.
    caught = {ast.unparse(part.targets[0]) for part in nodes if is_caught(part)}
    fields = {node.attr for node in nodes if isinstance(node, ast.Attribute) and ast.unparse(node.value) in caught}
    return any(uses[name] > 0 for name in PYTEST_NAMES - own) or bool(fields - {"value", "type"})


def is_caught(node: ast.AST) -> TypeGuard[ast.Assign]:
    return isinstance(node, ast.Assign) and ast.unparse(node.value).startswith("types.SimpleNamespace(value=error")


def tests_in(body: list[ast.stmt], scope: Scope) -> list[Test]:
    body = plain([part for part in body if not isinstance(part, ast.Pass)])
    tests = []
    for part in parts_of(body, scope.variables()):
        whole = needed(scope, part) + part
        if needs_pytest(whole):
            raise Unsupported("it uses more of pytest than approx and raises")
        tests.append(as_test(inlined(whole)))
    return tests


def keep_changes(body: list[ast.stmt], scope: Scope) -> None:
    """Under pytest, what a test does to the file's objects stays done for the tests after it."""
    shared = scope.variables() - binds(body)
    body = [effect_of(part) for part in body]
    scope.statements += [part for part in body if changed_name(part) in shared and not set(reads([part])) & binds(body)]


def keep_effect(check: ast.stmt, scope: Scope, is_stateful: bool) -> None:
    """In a script, a call may change any object that it is given, and the asserts after it build on that."""
    objects = {name for name in scope.variables() if not isinstance(scope.constants.get(name), ast.Constant)}
    is_call = any(isinstance(node, ast.Call) for node in ast.walk(check))
    if is_call and (is_stateful or set(reads([check])) & objects):
        effects = plain([effect_of(check)])
        scope.statements += effects
        scope.touched |= {part: set(reads([part])) & objects for part in effects if not is_stateful}


def effect_of(statement: ast.stmt) -> ast.stmt:
    """`assert stack.pop() == 1` changes the stack, as `stack.pop()` does."""
    match statement:
        case ast.Assert(test=ast.Compare(left=ast.Call() as call) | ast.UnaryOp(operand=ast.Call() as call)):
            return ast.Expr(call)
        case ast.Assert(test=ast.Call() as call):
            return ast.Expr(call)
    return statement


def remember(statement: ast.stmt, scope: Scope) -> None:
    if isinstance(statement, ast.FunctionDef) and any(
        last_name(mark) == "fixture" for mark in statement.decorator_list
    ):
        scope.fixtures[statement.name] = statement
        return
    scope.statements += plain([statement])
    if pair := assigned_name(statement):
        scope.constants[pair[0]] = substitute(pair[1], scope.constants)
