"""Turns a program's values into text for people, and into plain data for the host to compare."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

SCALARS = frozenset({type(None), bool, int, float, complex, str, bytes})
BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
    dict: ("{", "}"),
}
BASES = (int, float, complex, str, bytes, list, tuple, set, frozenset, dict)
SHOWN = 400

without_addresses = re.compile(r" at 0x[0-9a-fA-F]+").sub
without_paths = re.compile(r" (?:\(|from ')/[^\s')]+\.(?:pyc?|so)[')]| \((?:unknown location|built-in|frozen)\)").sub


def base_of(value: object) -> Any:
    """The built-in data type that a value is made of, or None. Unlike `isinstance`, `__class__` can't mislead it."""
    kind = type(value)
    for base in BASES:
        if issubclass(kind, base):
            return base
    return None


def scrub(text: str, length: int = SHOWN) -> str:
    """Shortens text and takes out what differs from run to run."""
    text = without_paths("", without_addresses("", str.__str__(text)[: 4 * length]))
    text = text.encode("utf-8", "replace").decode()
    return text if len(text) <= length else text[: length - 1] + "…"


def pieces(value: Any, parents: tuple[int, ...]) -> Iterator[str]:
    kind = type(value)
    if kind not in BRACKETS or not value:
        yield repr(value[: 2 * SHOWN] if kind is str else value)
        return
    opening, closing = BRACKETS[kind]
    if id(value) in parents or len(parents) > 20:
        yield f"{opening}...{closing}"
        return
    parents = (*parents, id(value))
    items: Iterable[Any] = value
    if kind in (set, frozenset):
        # The order of a set differs between Pythons.
        items = sorted(value, key=lambda item: (0, item) if type(item) in (int, float) else (1, show(item)))
    yield opening
    for index, item in enumerate(items):
        if index:
            yield ", "
        yield from pieces(item, parents)
        if kind is dict:
            yield ": "
            yield from pieces(value[item], parents)
    yield ",)" if kind is tuple and len(value) == 1 else closing


def show(value: object, length: int = SHOWN) -> str:
    """A repr that costs little however large the value is, and never raises."""
    try:
        return scrub("".join(islice(pieces(value, ()), length)), length)
    except BaseException:
        return f"<{type(value).__name__}>"


def is_plain(value: object, depth: int = 0) -> bool:
    """Whether a value is data worth showing in a list of variables."""
    if type(value) in SCALARS:
        return True
    if base_of(value) is None and type(value).__name__ not in ("deque", "range"):
        return False
    if depth > 3 or not isinstance(value, Iterable):
        return True
    items = value.items() if isinstance(value, dict) else value
    return all(is_plain(item, depth + 1) for item in islice(items, 20))


def encode(value: object, size: int) -> object:
    """The data in a value, as JSON (see src/sandbox/compare.ts). What is no data, or is past `size`, equals nothing."""

    def walk(item: Any) -> object:
        nonlocal size
        base = base_of(item)
        size -= 1 + (base.__len__(item) if base in (str, bytes) else base.bit_length(item) // 4 if base is int else 0)
        if size < 0:
            raise OverflowError
        if item is None:
            return None
        if base is str:
            return str.__str__(item)
        if base is int:
            whole = int.__add__(item, 0)
            return whole if abs(whole) < 2**53 else ["int", hex(whole)]
        if base is float:
            return ["float", float.__repr__(item)]
        if base is complex:
            return ["complex", walk(item.real), walk(item.imag)] if item.imag else walk(item.real)
        if base is bytes or type(item) is bytearray:
            return ["bytes", memoryview(item).hex()]
        if base is dict:
            return ["dict", *[["tuple", walk(key), walk(entry)] for key, entry in dict.items(item)]]
        if base is not None:
            return ["set" if base is frozenset else base.__name__, *[walk(entry) for entry in base.__iter__(item)]]
        if type(item).__name__ in ("Fraction", "Decimal"):
            return walk(int(item) if item == int(item) else float(item))
        if type(item).__module__ == "numpy" and item.shape == ():
            return walk(item.item())
        if type(item).__name__ in ("dict_keys", "dict_items"):
            return walk(set(item))
        return ["other"]

    try:
        return walk(value)
    except Exception:
        return ["other"]
