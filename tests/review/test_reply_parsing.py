"""The marker parser and the reply contract, against awkward and seeded random replies."""

import json
import random
from pathlib import Path

import msgspec
import pytest

from reviewlint.llm import markers
from reviewlint.llm.contract import InvalidReply
from reviewlint.review.replies import REVIEW
from tests.support.model import finding

NONCE = markers.new_nonce()
OPEN, CLOSE = f"<reviewlint-json:{NONCE}>", f"</reviewlint-json:{NONCE}>"
OWN_SOURCE = Path(markers.__file__).read_text()
REPLY = json.dumps({"findings": [finding(code=OWN_SOURCE)]})


def parse(text):
    return REVIEW.parse(markers.last_block(text, NONCE))


def test_the_last_block_survives_an_echoed_prompt_and_the_parsers_own_source():
    stale = '<reviewlint-json:0000>{"findings": []}</reviewlint-json:0000>'
    text = f"{OWN_SOURCE}{markers.instructions(NONCE)}\n{OPEN}\n{REPLY}\n{CLOSE}\n{stale}"
    assert parse(text).findings[0].existing_code == OWN_SOURCE


@pytest.mark.parametrize(
    "text",
    [REPLY, markers.instructions(NONCE), f"{OPEN}{REPLY}{CLOSE}{OPEN}{REPLY[:30]}", OPEN + CLOSE],
    ids=["no block", "only an echo", "dangling opener", "empty block"],
)
def test_anything_but_a_whole_last_block_is_a_failure(text):
    with pytest.raises(InvalidReply):
        parse(text)


@pytest.mark.parametrize(
    "text",
    [
        '<thinking>Draft: {"findings": []}</thinking> There is a critical bug.',
        'Draft {"findings": []}\nFinal:\n{',
        REPLY[:-1] + ', "findings": []}',
    ],
    ids=["only in reasoning", "a second one begun", "a key twice"],
)
def test_an_empty_list_that_is_not_the_reply_is_a_failure(text):
    with pytest.raises(InvalidReply):
        REVIEW.parse(text)


@pytest.mark.parametrize("dressing", ["```json\n{}\n```", "Here: {}", "Hm.</think>{}"])
def test_a_reply_may_quote_a_reasoning_tag(dressing):
    text = dressing.format(json.dumps({"findings": [finding(code="<think>")]}))
    assert REVIEW.parse(text).findings[0].existing_code == "<think>"


def test_no_cut_reply_parses():
    whole = f"{OPEN}{json.dumps({'findings': [finding(code=json.dumps({'findings': []}))]})}{CLOSE}"
    for length in range(len(whole)):
        with pytest.raises(InvalidReply):
            parse(whole[:length])
    for length in range(len(whole) - len(CLOSE)):
        with pytest.raises(InvalidReply):
            parse(whole[:length] + CLOSE)


@pytest.mark.parametrize("line", [-1, 0, 2.5, "two", True, 10**30, [3], float("inf")])
def test_a_senseless_line_number_is_dropped(line):
    (claim,) = REVIEW.parse(
        json.dumps({"findings": [finding(start_line=line, end_line="7")]})
    ).findings
    assert (claim.start_line, claim.end_line) == (None, 7)


def test_a_mangled_reply_is_refused_or_survives_the_cache_unchanged():
    rng = random.Random(11)
    whole = json.dumps(
        {"findings": [finding(code="a\tb", start_line=3)] * 2, "lookups": [{"kind": "read"}]}
    )
    scraps = [
        *'{}[]",:\\',
        "null",
        "\\ud800",
        "\\u001b",
        "1e999",
        OPEN,
        CLOSE,
        "</think>",
        "[" * 3000,
    ]
    accepted = 0
    for _ in range(3000):
        at = rng.randrange(len(whole))
        text = whole[:at] + rng.choice(scraps) + whole[at + rng.randrange(4) :]
        try:
            review = parse(f"{OPEN}{text}{CLOSE}")
        except InvalidReply:
            continue
        accepted += 1
        assert REVIEW.parse(msgspec.json.encode(review).decode()) == review
    assert 100 < accepted < 2900
