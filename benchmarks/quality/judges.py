"""Who answers the judge's questions: an engine, or an agent that writes files."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.text import decode, digest
from reviewlint.review.asking import Question
from reviewlint.review.contract import Answer, Contract, InvalidReply


class Numbered(Struct, frozen=True, forbid_unknown_fields=True):
    id: int


Item = TypeVar("Item", bound=Numbered)


class Judge(Protocol):
    """reviewlint's Asker is one."""

    def ask(self, question: Question[Answer]) -> Answer: ...


class Unanswered(Exception):
    def __init__(self, request: Path) -> None:
        self.request = request


class FileJudge:
    def __init__(self, directory: Path, case_name: str) -> None:
        self._directory = directory
        self._case_name = case_name

    def ask(self, question: Question[Answer]) -> Answer:
        text = f"{question.system}\n\n{question.prompt}"
        # A directory for each kind, since whoever judges validity must not see the labels.
        stem = self._directory / question.contract.name / f"{self._case_name}-{digest(text)[:12]}"
        request, answer = stem.with_suffix(".md"), stem.with_suffix(".json")
        if not answer.exists():
            write_atomically(request, f"{text}\n\nWrite the JSON object to {answer}\n".encode())
            raise Unanswered(request)
        try:
            return question.contract.parse(decode(answer.read_bytes()))
        except InvalidReply as problem:
            raise UserError(f"{answer} cannot be used: {problem}") from None


def one_item_each(name: str, item: type[Item], ids: Collection[int]) -> Contract[list[Item]]:
    """A reply that lists, under `name`, exactly one item for each id."""

    def validate(reply: dict[str, Any]) -> list[Item]:
        try:
            items = [msgspec.convert(entry, item) for entry in msgspec.convert(reply[name], list)]
        except msgspec.ValidationError as error:
            raise InvalidReply(f"{name}: {error}") from None
        if sorted(entry.id for entry in items) != sorted(ids):
            raise InvalidReply(f"{name} must hold each of the ids {sorted(ids)} once")
        return items

    item_schema = msgspec.json.schema(item)["$defs"][item.__name__]
    schema = {
        "type": "object",
        "properties": {name: {"type": "array", "items": item_schema}},
        "required": [name],
        "additionalProperties": False,
    }
    return Contract(name, schema, validate)
