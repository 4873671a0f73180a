"""`reviewlint submit`."""

import sys

import click
import msgspec

from reviewlint.cli.exit_codes import PASSED
from reviewlint.cli.running import here
from reviewlint.cli.terminal import say
from reviewlint.core.errors import UserError
from reviewlint.core.limits import MIB, REPLY_BYTES
from reviewlint.core.text import decode
from reviewlint.engines.handoff import Handoff
from reviewlint.llm.contract import InvalidReply
from reviewlint.reflect.observations import REFLECTION
from reviewlint.review.replies import CONTRACTS

_CONTRACTS = {contract.name: contract for contract in (*CONTRACTS, REFLECTION)}


@click.command("submit")
@click.argument("request_id", metavar="ID")
def command(request_id: str) -> int:
    """Answer a request of the handoff engine. The reply, in JSON, comes on standard input."""
    handoff = Handoff(here().require_repository().state_dir)
    contract = _CONTRACTS[handoff.expected_reply(request_id)]
    if sys.stdin is None or sys.stdin.isatty():
        raise UserError(
            f"pass the reply on standard input: `reviewlint submit {request_id} < FILE`."
        )
    data = sys.stdin.buffer.read(REPLY_BYTES + 1)
    if len(data) > REPLY_BYTES:
        raise UserError(f"the reply is over the limit of {REPLY_BYTES // MIB} MiB. Shorten it.")
    try:
        answer = contract.parse(decode(data))
    except InvalidReply as problem:
        raise UserError(
            f"the reply is not stored: {problem}. Correct it as {handoff.request_file(request_id)} "
            "specifies, and submit it again."
        ) from None
    handoff.store_answer(request_id, msgspec.json.encode(answer))
    say(f"Stored the answer to {request_id}. When all are answered, run the same command again.")
    return PASSED
