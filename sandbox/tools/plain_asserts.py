"""Writes the commonest assertions in the plain form, which runs where there is no pytest."""

import ast
import copy

from expressions import Unsupported, expression, is_literal, last_name

CATCHES_ASSERTS = ("AssertionError", "Exception", "BaseException")


def options(call: ast.Call, names: list[str]) -> dict[str, ast.expr]:
    return dict(zip(names, call.args, strict=False)) | {word.arg or "": word.value for word in call.keywords}


def is_approx(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and ast.unparse(node.func) in ("approx", "pytest.approx")


def holds(nodes: list[ast.stmt], *kinds: type) -> bool:
    return any(isinstance(part, kinds) for node in nodes for part in ast.walk(node))


def raising(call: ast.Call, body: list[ast.stmt], info: ast.expr | None) -> list[ast.stmt]:
    given = options(call, ["error", "match"])
    if "error" not in given:
        raise Unsupported("it doesn't name the exception that it expects")
    error = ast.unparse(given["error"])
    handling = []
    if "match" in given:
        handling += ["import re", f"assert re.search({ast.unparse(given['match'])}, str(error))"]
    if info is not None:
        fields = "value=error, type=type(error)"
        handling += ["import types", f"{ast.unparse(info)} = types.SimpleNamespace({fields})"]
    handler = f"except {error} as error: {'; '.join(handling)}" if handling else f"except {error}: pass"
    (attempt,) = ast.parse(f"try: pass\n{handler}\nelse: assert False, {f'{error} was not raised'!r}").body
    assert isinstance(attempt, ast.Try)
    attempt.body = body
    return [attempt]


class PlainAsserts(ast.NodeTransformer):
    def visit_Assert(self, node: ast.Assert) -> ast.stmt:
        """The expected value goes on the right. The runner knows `== pytest.approx(...)` there."""
        match node.test:
            case ast.Compare(left=left, ops=[ast.Eq()], comparators=[right]):
                if is_approx(left) or (is_literal(left) and not is_literal(right) and not is_approx(right)):
                    left, right = right, left
                if isinstance(right, ast.Call) and is_approx(right):
                    right = ast.Call(expression("pytest.approx"), right.args, right.keywords)
                return ast.Assert(ast.Compare(left, [ast.Eq()], [right]), node.msg)
        return node

    def visit_With(self, node: ast.With) -> ast.stmt | list[ast.stmt]:
        self.generic_visit(node)
        match node.items:
            case [ast.withitem(context_expr=ast.Call() as call, optional_vars=info)] if last_name(call) == "raises":
                return raising(call, node.body, info)
        return node

    def visit_Try(self, node: ast.Try) -> ast.stmt | list[ast.stmt]:
        """A handler that only prints "failed" would keep the test from ever failing."""
        self.generic_visit(node)
        if holds(node.body, ast.Assert):
            node.handlers = [
                handler
                for handler in node.handlers
                if (handler.type and last_name(handler.type) not in CATCHES_ASSERTS)
                or holds(handler.body, ast.Assert, ast.Raise)
            ]
        return node if node.handlers else node.body + node.orelse + node.finalbody

    def visit_Expr(self, node: ast.Expr) -> ast.stmt | list[ast.stmt]:
        match node.value:
            case ast.Call(args=[error, function, *arguments]) as call if last_name(call) == "raises":
                attempt = ast.Expr(ast.Call(function, arguments, call.keywords))
                return raising(ast.Call(call.func, [error], []), [attempt], None)
            case ast.Call(func=ast.Attribute(value=ast.Name(id="self"), attr="assertEqual"), args=[left, right, *_]):
                return self.visit_Assert(ast.Assert(ast.Compare(left, [ast.Eq()], [right])))
            case ast.Compare():
                return self.visit_Assert(ast.Assert(node.value))
        return node


def plain(statements: list[ast.stmt]) -> list[ast.stmt]:
    module: ast.Module = PlainAsserts().visit(ast.Module(copy.deepcopy(statements), []))
    return module.body
