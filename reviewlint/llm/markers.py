"""How an engine that takes no schema sets its reply apart from everything else that it prints."""

import os

from reviewlint.llm.contract import CutReply, InvalidReply


def new_nonce() -> str:
    """Unknown to whoever wrote the change, so no text in it can pass for the reply."""
    return os.urandom(8).hex()


def instructions(nonce: str) -> str:
    # What stands between the markers is no JSON, so an echo of this is never a valid reply.
    opener, closer = _markers(nonce)
    return f"End your answer with that object between these markers:\n{opener}…{closer}"


def last_block(text: str, nonce: str) -> str:
    opener, closer = _markers(nonce)
    _, opened, rest = text.rpartition(opener)
    if not opened:
        raise InvalidReply("it has no block between the markers")
    block, closed, _ = rest.partition(closer)
    if not closed:
        raise CutReply("its last block is cut short: the closing marker is missing")
    return block


def _markers(nonce: str) -> tuple[str, str]:
    return f"<reviewlint-json:{nonce}>", f"</reviewlint-json:{nonce}>"
