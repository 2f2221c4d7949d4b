"""Lays a case's files out in the scratch folder, and lets its modules and the program be imported.

A program can reach everything in this module, so nothing here decides a verdict or holds a secret.
"""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import CodeType, ModuleType


def module_name(filename: str) -> str:
    return filename.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def lay_out(files: dict[str, str]) -> None:
    for name, content in files.items():
        os.makedirs(os.path.dirname(name) or ".", exist_ok=True)
        with open(name, "wb") as file:
            file.write(content.encode("utf-8", "replace"))
        # The case's own `queue.py` comes before the standard library's, which an earlier job may have asked for.
        if name.endswith(".py") and module_name(name) not in sys.builtin_module_names:
            sys.modules.pop(module_name(name), None)
    sys.path.insert(0, os.getcwd())
    sys.path_importer_cache.pop(os.getcwd(), None)


class Loader(SourceFileLoader):
    """Runs code whose steps are counted, in place of the file's own."""

    code: CodeType
    module: ModuleType | None

    def create_module(self, _spec: ModuleSpec) -> ModuleType | None:
        return self.module

    def get_code(self, _name: str) -> CodeType:
        return self.code


class Finder:
    def __init__(self, codes: dict[str, CodeType], filename: str, program: ModuleType | None) -> None:
        self.codes = {os.path.abspath(name): code for name, code in codes.items()}
        self.name, self.path, self.program = module_name(filename), os.path.abspath(filename), program

    def find_spec(self, name: str, path: Sequence[str] | None = None, _target: object = None) -> ModuleSpec | None:
        # A program with no other file is not on disk.
        is_alone = name == self.name and not os.path.exists(self.path)
        spec = ModuleSpec(name, None, origin=self.path) if is_alone else PathFinder.find_spec(name, path)
        if spec and spec.origin in self.codes:
            loader = spec.loader = Loader(name, spec.origin)
            loader.code, loader.module = self.codes[spec.origin], self.program if spec.origin == self.path else None
        return spec


def offer(codes: dict[str, CodeType], filename: str, program: ModuleType | None) -> None:
    """Makes each file's code importable. Importing `filename` fills `program`, where there is one."""
    finders = [finder for finder in sys.meta_path if not isinstance(finder, Finder)]
    finders.insert(finders.index(PathFinder), Finder(codes, filename, program))
    sys.meta_path[:] = finders
