"""Tells a test file's imports of the program from those of libraries."""

import ast
import sys

from expressions import expression, substitute

# Where a case doesn't name the program's file, any other module that Python lacks is taken to be the program.
PACKAGES = set(
    "bs4 cv2 dateutil flask freezegun gradescope_utils hypothesis matplotlib mock networkx nltk numpy pandas "
    "parameterized PIL polars pytz requests scipy seaborn sklearn statsmodels sympy tensorflow torch yaml".split()
)


class Imports(ast.NodeTransformer):
    """A plain test shares the program's namespace, so imports of the program go, and `solution.f` becomes `f`."""

    def __init__(self, program: str, libraries: set[str]) -> None:
        self.program = program
        self.libraries = libraries
        # The modules whose imports were taken out, in order.
        self.modules: list[str] = []
        self.prefixes: set[str] = set()
        self.aliases: dict[str, ast.expr] = {}

    def is_library(self, module: str) -> bool:
        top = module.split(".")[0]
        if top == "pytest":
            return False
        if module != self.program and (top in self.libraries or top in PACKAGES or top in sys.stdlib_module_names):
            return True
        self.modules.append(module)
        return False

    def visit_Import(self, node: ast.Import) -> ast.Import | None:
        ours = [alias for alias in node.names if not self.is_library(alias.name)]
        self.prefixes |= {alias.asname or alias.name for alias in ours if alias.name != "pytest"}
        self.aliases |= {
            alias.asname: expression("pytest") for alias in ours if alias.name == "pytest" and alias.asname
        }
        node.names = [alias for alias in node.names if alias not in ours]
        return node if node.names else None

    def visit_ImportFrom(self, node: ast.ImportFrom) -> ast.ImportFrom | None:
        if self.is_library(node.module or "") and node.level == 0:
            return node
        self.aliases |= {alias.asname: ast.Name(alias.name, ast.Load()) for alias in node.names if alias.asname}
        return None

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        return ast.Name(node.attr, node.ctx) if ast.unparse(node.value) in self.prefixes else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> ast.expr:
        is_module = node.id in self.prefixes and isinstance(node.ctx, ast.Load)
        return expression("__import__('solution')") if is_module else node

    def without(self, code: str, name: str) -> ast.Module:
        module: ast.Module = substitute(self.visit(ast.parse(code, name)), self.aliases)
        for node in ast.walk(module):
            if getattr(node, "body", None) == [] and node is not module:
                node.body = [ast.Pass()]  # type: ignore[attr-defined]
        return module
