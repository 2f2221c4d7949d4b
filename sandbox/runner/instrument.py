"""Compiles Python with a step counted at each loop turn, call and comprehension item.

The counter is a constant of the compiled code, not a variable, so there is no name for a program to rebind.
`build` leaves marks where such constants go, and `bind` fills them in for one test.
"""

import ast
from collections.abc import Mapping
from types import CodeType
from typing import Any

TICK = "\0tick"
HALT = "\0halt"
COMPARE = "\0compare"
PREVIOUS = "\0previous"
ARGUMENTS = "\0arguments"
WATCH = "\0watch"
LOCALS = "\0locals"

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
LOOPS = (ast.For, ast.AsyncFor, ast.While)
LEAVES = (ast.Name, ast.Constant)


def place(node: ast.AST) -> dict[str, Any]:
    line = getattr(node, "lineno", 1)
    return {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}


def constant(value: str | bool, near: ast.AST) -> ast.expr:
    return ast.Constant(value, None, **place(near))


def call(mark: str, arguments: list[ast.expr], near: ast.AST) -> ast.expr:
    return ast.Call(constant(mark, near), arguments, [], **place(near))


def step(near: ast.AST) -> ast.expr:
    """`TICK(False) or HALT()`: true while steps are left."""
    return ast.BoolOp(ast.Or(), [call(TICK, [constant(False, near)], near), call(HALT, [], near)], **place(near))


def count_steps(tree: ast.AST) -> None:
    pending = [tree]
    while pending:
        node = pending.pop()
        for field in node._fields:
            child = getattr(node, field, None)
            if type(child) is list:
                pending += [item for item in child if isinstance(item, ast.AST) and type(item) not in LEAVES]
            elif isinstance(child, ast.AST) and child._fields and type(child) not in LEAVES:
                pending.append(child)
        if isinstance(node, LOOPS):
            node.body.insert(0, ast.Expr(step(node), **place(node)))
        elif isinstance(node, FUNCTIONS):
            after_docstring = ast.get_docstring(node, clean=False) is not None
            node.body.insert(after_docstring, ast.Expr(step(node), **place(node)))
        elif isinstance(node, ast.Lambda):
            node.body = ast.BoolOp(ast.And(), [step(node), node.body], **place(node))
        elif isinstance(node, ast.comprehension):
            node.ifs.insert(0, step(node.iter))


def watch_line(tree: ast.AST, line: int) -> None:
    """Reports the locals before the innermost statement on `line`; for a `while`, before each test of its condition."""
    covering = [
        (block, statement)
        for node in ast.walk(tree)
        for field in ("body", "orelse", "finalbody")
        if isinstance(block := getattr(node, field, None), list)
        for statement in block
        if statement.lineno <= line <= statement.end_lineno
    ]
    if not covering:
        return
    block, statement = max(covering, key=lambda found: found[1].lineno)
    if isinstance(statement, ast.ImportFrom) and statement.module == "__future__":
        return
    visit = call(WATCH, [call(LOCALS, [], statement)], statement)
    if isinstance(statement, ast.While):
        statement.test = ast.BoolOp(ast.Or(), [visit, statement.test], **place(statement))
    else:
        block.insert(block.index(statement), ast.Expr(visit, **place(statement)))


def guard_asserts(tree: ast.AST, is_plain_test: bool) -> None:
    """Turns each comparison inside an assert into `COMPARE(operator, left, right)`, and a chain into several.

    In a plain test, `== pytest.approx(...)` is one more operator, so that it needs no pytest.
    """

    class Comparisons(ast.NodeTransformer):
        def visit_Compare(self, node: ast.Compare) -> ast.AST:
            self.generic_visit(node)
            match node:
                case ast.Compare(ops=[ast.Eq()], comparators=[ast.Call(func=function) as approx]):
                    if is_plain_test and ast.unparse(function) == "pytest.approx":
                        approx.func = constant(ARGUMENTS, node)
                        return call(COMPARE, [constant("Approx", node), node.left, approx], node)
            lefts = [node.left, *[call(PREVIOUS, [], node) for _ in node.ops[1:]]]
            links = [
                call(COMPARE, [constant(type(operator).__name__, node), left, right], node)
                for operator, left, right in zip(node.ops, lefts, node.comparators, strict=True)
            ]
            return ast.BoolOp(ast.And(), links, **place(node)) if links[1:] else links[0]

    for node in ast.walk(tree):
        if isinstance(node, ast.Assert):
            node.test = Comparisons().visit(node.test)


def build(source: str | ast.Module, filename: str, mode: str = "exec", watched_line: int = 0) -> CodeType:
    tree = ast.parse(source.removeprefix("\ufeff"), filename, mode) if isinstance(source, str) else source
    if watched_line:
        watch_line(tree, watched_line)
    if filename in ("<test>", "<setup>"):
        guard_asserts(tree, isinstance(source, str) and "import pytest" not in source)
    count_steps(tree)
    code: CodeType = compile(tree, filename, mode, dont_inherit=True)  # type: ignore[call-overload]
    return code


def bind(code: CodeType, marks: Mapping[str, object]) -> CodeType:
    constants = [
        bind(value, marks) if type(value) is CodeType else marks.get(value, value) if type(value) is str else value
        for value in code.co_consts
    ]
    return code.replace(co_consts=tuple(constants))
