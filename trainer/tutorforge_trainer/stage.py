"""What each stage's trainer is made from."""

from dataclasses import dataclass
from typing import Any

from .job import Record
from .pipe import Pipe


@dataclass(frozen=True)
class StageInputs:
    model: Any
    tokenizer: Any
    rows: list[Record]
    # The stage's own section of the recipe.
    settings: dict[str, Any]
    # The training arguments that every stage has.
    arguments: dict[str, Any]
    share_prefixes: bool
    # The memory that the weights and the optimizer leave for a pass.
    spare_bytes: float
    max_steps: int | None
    processes: int
    pipe: Pipe
