"""The comparisons of a test's asserts: Python's own, less what an object that agrees with anything would gain."""

from numbers import Number
from operator import ge, gt, is_, is_not, le, lt
from sys import modules
from typing import Any

from values import SCALARS, base_of

SYMBOLS = {
    "Eq": "==",
    "NotEq": "!=",
    "Lt": "<",
    "LtE": "<=",
    "Gt": ">",
    "GtE": ">=",
    "Is": "is",
    "IsNot": "is not",
    "In": "in",
    "NotIn": "not in",
}


def decoys(other: Any) -> list[object]:
    """Values that nothing which really equals `other` can equal too."""
    base, found = base_of(other), [object()]
    if base in (int, float, complex):
        found.append(base(-7919 if abs(other) > 1 else 7919) if other != -7919 else base(7919))
    elif base in (str, bytes):
        found.append(base.__add__(other, "?decoy" if base is str else b"?decoy"))
    elif base in (list, tuple, set, frozenset):
        found.append(base([*base.__iter__(other), object()]))
    elif base is dict:
        found.append({**other, object(): None})
    return found


def agrees_with_anything(value: Any, other: Any) -> bool:
    for decoy in decoys(other):
        try:
            if value == decoy:
                return True
        except Exception:
            continue  # An honest __eq__ may well read attributes that the decoy lacks.
    return False


def only_scalars(items: Any) -> bool:
    return SCALARS.issuperset(map(type, items))


def paired(left: Any, right: Any) -> bool:
    """Whether each member of one collection really equals a member of the other."""
    if only_scalars(left) and only_scalars(right):
        return set(left) == set(right)
    members = {item: item for item in right}
    return all(item in members and same(item, members[item]) for item in left)


def genuine(left: Any, right: Any) -> bool:
    """Whether, if Python calls the two equal, that can be believed."""
    base, other = base_of(left), base_of(right)
    if other is None and right is getattr(modules.get("unittest.mock"), "ANY", object()):
        return True  # The test itself says that anything will do.
    if base in (list, tuple) and base is other:
        ours, theirs = [*base.__iter__(left)], [*base.__iter__(right)]
        if only_scalars(ours) and only_scalars(theirs):
            return ours == theirs
        return len(ours) == len(theirs) and all(map(same, ours, theirs))
    if base is dict and other is dict and (type(left) is dict or type(right) is dict):
        first, second = dict(dict.items(left)), dict(dict.items(right))
        return len(first) == len(second) and paired(first, second) and all(same(first[k], second[k]) for k in first)
    if base in (set, frozenset) and other in (set, frozenset):
        return base.__len__(left) == other.__len__(right) and paired([*base.__iter__(left)], [*other.__iter__(right)])
    if base in SCALARS and other in SCALARS and base.__eq__(left, right) is True:
        return True
    if base is dict and other is dict and not all(same(left[k], right[k]) for k in left if k in right):
        return False
    if type(left) is type(right) and type(left).__name__ == "deque":
        return genuine([*left], [*right])
    return not (agrees_with_anything(left, right) or agrees_with_anything(right, left))


def same(left: Any, right: Any) -> bool:
    if type(left) in SCALARS and type(right) in SCALARS:
        return left is right or bool(left == right)
    return left is right or (genuine(left, right) and (base_of(left) in (list, tuple) or bool(left == right)))


def equal(left: Any, right: Any) -> object:
    if left is right or (type(left) in SCALARS and type(right) in SCALARS):
        return left == right
    # The decoys go first, or an object could agree with whatever it was shown first.
    return genuine(left, right) and left == right


def unequal(left: Any, right: Any) -> object:
    answer = left != right
    return answer and not (base_of(left) and base_of(right) and equal(left, right))


def contained(item: Any, container: Any) -> bool:
    base = base_of(container)
    if base in (str, bytes):
        return item in container and bool(base.__contains__(container, item))
    if base in (list, tuple, set, frozenset, dict):
        members = [*base.__iter__(container)]
        if type(item) in SCALARS and only_scalars(members):
            return item in members and item in container
        return any(same(item, member) for member in members) and item in container
    if agrees_with_anything(item, None) or item not in container:
        return False
    try:
        return hasattr(container, "__next__") or object() not in container
    except Exception:
        return True


def missing(item: Any, container: Any) -> bool:
    base = base_of(container)
    return item not in container and not (base is not None and base.__contains__(container, item))


def approx(expected: Any, rel: float | None = None, abs: float | None = None, nan_ok: bool = False) -> tuple[Any, ...]:
    """The arguments of `pytest.approx`, with its defaults: an absolute tolerance given alone is the only one."""
    return expected, (1e-6 if abs is None else 0) if rel is None else rel, 1e-12 if abs is None else abs, nan_ok


def near(value: Any, target: tuple[Any, ...]) -> bool:
    expected, relative, absolute, nan_ok = target
    if hasattr(expected, "tolist"):
        return near(value, (expected.tolist(), *target[1:]))
    if isinstance(expected, dict):
        fits = isinstance(value, dict) and value.keys() == expected.keys()
        return fits and all(near(value[key], (expected[key], *target[1:])) for key in expected)
    if isinstance(expected, list | tuple):
        fits = hasattr(value, "__len__") and not isinstance(value, dict | set) and len(value) == len(expected)
        return fits and all(near(item, (wanted, *target[1:])) for item, wanted in zip(value, expected, strict=True))
    if not (isinstance(value, Number) and isinstance(expected, Number)) or value == expected:
        return bool(equal(value, expected))
    got, wanted = complex(value), complex(expected)  # type: ignore[call-overload,unused-ignore]
    if wanted != wanted:
        return bool(nan_ok and got != got)
    return bool(abs(got - wanted) <= max(relative * abs(wanted), absolute) < float("inf"))


def pair(left: Any, right: Any) -> tuple[Any, Any]:
    """The two values of `assertEqual` and its like, unless it would be fooled by them."""
    if not genuine(left, right) and (left == right) is True:
        raise AssertionError("the value claims to equal anything")
    return left, right


OPERATORS: dict[str, Any] = {
    "Approx": near,
    "Pair": pair,
    "Eq": equal,
    "NotEq": unequal,
    "Lt": lt,
    "LtE": le,
    "Gt": gt,
    "GtE": ge,
    "Is": is_,
    "IsNot": is_not,
    "In": contained,
    "NotIn": missing,
}
