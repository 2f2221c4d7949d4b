"""Which records make a step, and which of a step's go through the model together in one pass."""

import random
from collections import defaultdict

from .job import Record
from .prefix_tree import shared_length


def steps_of_whole_dialogues(rows: list[Record], batch_size: int, seed: int) -> list[list[int]]:
    """The indices of each step's rows: whole dialogues, in a random order, as near to `batch_size` as they come."""
    by_source = defaultdict(list)
    for index, row in enumerate(rows):
        by_source[row["source"]].append(index)
    sources = list(by_source.values())
    random.Random(seed).shuffle(sources)
    steps = [sources[0]]
    for indices in sources[1:]:
        if len(steps[-1]) + len(indices) / 2 < batch_size:
            steps[-1] += indices
        else:
            steps.append(indices)
    return steps


def passes_of(rows: list[Record], limit: int, *, share_prefixes: bool) -> list[list[Record]]:
    """Fills each pass with up to `limit` tokens, as the model will hold them. A longer record has a pass to itself."""
    passes: list[list[Record]] = []
    tokens = 0
    for row in sorted(rows, key=lambda row: row["input_ids"] if share_prefixes else -len(row["input_ids"])):
        ids = row["input_ids"]
        if passes and share_prefixes:
            tokens += len(ids) - shared_length(passes[-1][-1]["input_ids"], ids)
        elif passes:
            # It is padded to the length of the first.
            tokens += len(passes[-1][0]["input_ids"])
        if not passes or tokens > limit:
            passes.append([])
            tokens = len(ids)
        passes[-1].append(row)
    return passes
