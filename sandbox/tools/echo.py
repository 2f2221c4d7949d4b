"""Makes Python source print the value of each bare expression, as the interactive prompt does. It is never run here."""

from __future__ import annotations

import ast
import builtins
from typing import Any

ECHO = "(lambda value: value is None or print(f'{value!r}'))(...)"


def echoed(statement: ast.stmt) -> ast.stmt:
    if not isinstance(statement, ast.Expr):
        return statement
    call: Any = ast.parse(ECHO, mode="eval").body
    call.args = [statement.value]
    return ast.Expr(call)


def free_names(tree: ast.AST) -> set[str]:
    """The names that are read, and that no `def`, `class` or import of the source itself provides."""
    nodes = list(ast.walk(tree))
    read = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
    defined = {node.name for node in nodes if isinstance(node, (ast.FunctionDef, ast.ClassDef))}
    imported = {node.asname or node.name for node in nodes if isinstance(node, ast.alias)}
    return read - defined - imported


def main(source: str) -> dict[str, Any]:
    """`builtins` are the built-in names that it reads, which a program may have redefined."""
    try:
        tree = ast.parse(source)
        used = sorted(free_names(tree) & set(vars(builtins)))
        tree.body = [echoed(statement) for statement in tree.body]
        return {"code": ast.unparse(tree), "builtins": used, "error": ""}
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        return {"code": "", "builtins": [], "error": f"{type(error).__name__}: {getattr(error, 'msg', error)}"}
