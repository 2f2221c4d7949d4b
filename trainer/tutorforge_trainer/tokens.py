"""Turns records into tokens through the model's own chat template, and segments into a weight for each token."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from os.path import commonprefix
from typing import Any

from .job import Record

HALF_CHARACTER = re.compile(r"[\ud800-\udfff]")


class Unfit(Exception):
    """This model can't be trained on this record as it is."""


@dataclass(frozen=True)
class Encoder:
    tokenizer: Any
    max_length: int

    def example(self, record: Record, *, field_weights: bool) -> Record:
        """`weights[i]` is what predicting `input_ids[i]` counts for: 0 throughout the prompt."""
        prompt_text, prompt_ids = self._prompt(record)
        text, encoded = self._whole(record["prompt"] + record["completion"])
        ids = encoded["input_ids"]
        content = record["completion"][0]["content"]
        start = text.find(content, len(commonprefix([prompt_text, text])))
        if start < 0:
            raise Unfit("the model's chat template alters its completion")
        first = len(commonprefix([prompt_ids, ids]))
        spans = _spans(record["segments"], start) if field_weights else []
        weights = [0.0] * first + [_weight(spans, *offsets) for offsets in encoded["offset_mapping"][first:]]
        return {"source": record["source_id"], "input_ids": ids, "weights": weights, "length": len(ids)}

    def pair(self, record: Record) -> Record:
        encoded = [self._whole(record["prompt"] + record[side])[1] for side in ("chosen", "rejected")]
        length = max(len(side["input_ids"]) for side in encoded)
        return {name: record[name] for name in ("prompt", "chosen", "rejected")} | {"length": length}

    def question(self, record: Record, *, max_tokens: int) -> Record:
        length = len(self._prompt(record)[1]) + max_tokens
        self._check_length(length, f", with the {max_tokens:,} that an answer may take")
        return {"id": record["id"], "prompt": record["prompt"], "length": length}

    def _whole(self, messages: list[Record]) -> tuple[str, Any]:
        text = self._render(messages, add_generation_prompt=False)
        encoded = self.tokenizer(text, add_special_tokens=False, return_offsets_mapping=True)
        self._check_length(len(encoded["input_ids"]), "")
        return text, encoded

    def _prompt(self, record: Record) -> tuple[str, list[int]]:
        text = self._render(record["prompt"], add_generation_prompt=True)
        return text, self.tokenizer(text, add_special_tokens=False)["input_ids"]

    def _render(self, messages: list[Record], *, add_generation_prompt: bool) -> str:
        if any(HALF_CHARACTER.search(message["content"]) for message in messages):
            raise Unfit("it holds half of a surrogate pair, which no tokenizer reads")
        for token in self.tokenizer.added_tokens_decoder.values():
            if token.special and any(token.content in message["content"] for message in messages):
                raise Unfit(f"it holds {token.content}, which this model would read as a control token, not as text")
        return str(
            self.tokenizer.apply_chat_template(messages, tokenize=False, add_generation_prompt=add_generation_prompt)
        )

    def _check_length(self, length: int, note: str) -> None:
        if length > self.max_length:
            raise Unfit(f"it has {length:,} tokens{note}, and the limit is {self.max_length:,}")


def _spans(segments: list[Record], start: int) -> list[tuple[int, int, float]]:
    edges = list(accumulate((len(segment["text"]) for segment in segments), initial=start))
    return [(edges[i], edges[i + 1], float(segment["weight"])) for i, segment in enumerate(segments) if segment["text"]]


def _weight(spans: list[tuple[int, int, float]], start: int, end: int) -> float:
    """A token across two segments takes the greater weight. The template's own, such as the end of turn, weigh 1."""
    # Some tokenizers trim a space's offsets to nothing, which leaves them just past it.
    start = min(start, end - 1)
    return max((weight for low, high, weight in spans if low < end and start < high), default=1.0)


def encode_all(records: list[Record], encode: Callable[[Record], Record]) -> tuple[list[Record], list[Record]]:
    """The rows to train on, and the `{id, reason}` of each record left out. Nothing is ever cut."""
    rows, left_out = [], []
    for record in records:
        try:
            rows.append(encode(record))
        except Unfit as unfit:
            left_out.append({"id": record["id"], "reason": str(unfit)})
    return rows, left_out
