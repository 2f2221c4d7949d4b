"""Reads the statements that a test file runs when it is run as a script."""

import ast

from expressions import last_name, reads, substitute
from plain_asserts import holds
from pytest_cases import without_docstring

Functions = dict[str, ast.FunctionDef]
RUNNERS = {"unittest", "pytest", "doctest"}


def is_checking(statement: ast.stmt, functions: Functions) -> bool:
    """Whether a statement asserts, by itself or through one of the file's functions."""
    if isinstance(statement, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        return False
    called = {last_name(node) for node in ast.walk(statement) if isinstance(node, ast.Call)}
    if holds([statement], ast.Assert, ast.Raise) or any(name.startswith(("assert", "raises")) for name in called):
        return True
    others = {name: function for name, function in functions.items() if name not in called}
    return any(is_checking(part, others) for name in called & set(functions) for part in functions[name].body)


def written_out(function: ast.FunctionDef, call: ast.Call) -> list[ast.stmt] | None:
    """A function's body with a call's arguments in it, where that means the same as the call."""
    names = [argument.arg for argument in function.args.args]
    is_simple = len(names) == len(call.args) and not function.decorator_list
    if not is_simple or holds(function.body, ast.Return, ast.Global):
        return None
    return [substitute(part, dict(zip(names, call.args, strict=True))) for part in without_docstring(function.body)]


def flattened(body: list[ast.stmt], functions: Functions, is_guarded: bool = False) -> list[ast.stmt]:
    """The statements, with the main block and a call such as HumanEval's `check(function)` written out."""
    statements: list[ast.stmt] = []
    for part in without_docstring(body):
        match part:
            case ast.If() if "__name__" in reads([part.test]):
                statements += flattened(part.body, functions, True)
            case ast.Try(body=[ast.Pass()], orelse=[], finalbody=[]):
                continue  # It only imported the program.
            case ast.If() if "pytest" in reads([part.test]):
                continue
            case ast.Expr(value=ast.Call(func=ast.Name(id=name)) as call) if name in functions:
                if name.startswith("test") and not call.args:
                    continue
                inner = written_out(functions[name], call)
                others = {key: function for key, function in functions.items() if key != name}
                statements += [part] if inner is None else flattened(inner, others, is_guarded)
            case ast.Expr(value=ast.Call() as call) if last_name(call) in ("print", "main", "exit", "run", "testmod"):
                if isinstance(call.func, ast.Attribute) and last_name(call) == "run" and not is_guarded:
                    statements.append(part)
            case _ if is_guarded and set(reads([part])) & RUNNERS and not is_checking(part, functions):
                continue
            case _:
                statements.append(part)
    return statements
