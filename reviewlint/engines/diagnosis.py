"""Tell what kind of failure a server's or a CLI's message describes."""

import re

from reviewlint.engines.base import Failure

_STATUS = r"(?i)(?:^|status(?: code)?:? |HTTP |error:? |code\W{1,3})\(?([45]\d\d)\b"
_LOGIN = (
    r"not (?:logged in|authenticated)|/login|log ?in again|sign in again|unauthori[sz]ed"
    r"|authenticat|auth method|api.?key|credential|missing environment variable|refresh token"
)
_PAUSE = r"(?:retry|try again) in (\d+(?:\.\d+)?) ?s"
_TOO_OLD = (
    r"(?:unknown|unexpected|unrecognized) (?:option|argument|feature flag|subcommand)"
    r"|invalid values:|allowed choices are"
    # OpenCode prints just its usage.
    r"|^opencode \w+ \["
)
# These say more than a status does: a spent quota is a 429, and some servers' overflow a 500.
_BEFORE_STATUS = {
    # A limit that lifts in seconds, though its message may well mention billing.
    Failure.OUTAGE: _PAUSE,
    Failure.TOO_LONG: (
        r"max_output_tokens|max_tokens_exceeded|is too long|context.(?:window|length|size)"
        r"|ContextOverflow|exceeds the maximum (?:length|number of tokens)"
        r"|maximum model length"
    ),
    Failure.FATAL: (
        r"insufficient.(?:quota|credit|balance)|credit balance|billing|(?:usage|spend).limit"
        r"|hit your .{0,20}limit|daily quota|model.?not.?found|model .{0,80}not (?:found|supported)"
        r"|model .{0,80}not exist|(?:unknown|invalid|not a valid) model"
        r"|cannot use this model|no models available"
    ),
}
_WITHOUT_STATUS = {
    Failure.FATAL: _LOGIN,
    Failure.UNREACHABLE: (
        r"ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection ?(?:refused|error)|(?:unable to|cannot) "
        r"connect|error sending request|fetch failed"
    ),
    Failure.OUTAGE: (
        r"rate.?limit|overloaded|high demand|too many requests|internal (?:server )?error|timed out"
        r"|(?:service|temporarily) unavailable|bad gateway"
        r"|stream (?:disconnected|closed|ended)|connection.(?:failed|reset|closed|lost)"
        r"|ECONNRESET|socket (?:hang up|connection)|^terminated"
    ),
}


def classify(message: str, status: int | None = None) -> Failure:
    """What is not recognised is REJECTED, never an outage, which a gate may forgive."""
    if failure := _first_match(_BEFORE_STATUS, message):
        return failure
    status = status or _status_in(message)
    if status is None:
        return _first_match(_WITHOUT_STATUS, message) or Failure.REJECTED
    if status in (408, 409, 429) or status >= 500:
        return Failure.OUTAGE
    if status in (401, 402, 403, 404) or needs_login(message, status):
        return Failure.FATAL
    return Failure.TOO_LONG if status == 413 else Failure.REJECTED


def needs_login(message: str, status: int | None = None) -> bool:
    return (status or _status_in(message)) == 401 or bool(re.search(_LOGIN, message, re.I))


def requested_pause(message: str) -> float | None:
    match = re.search(_PAUSE, message, re.I)
    return float(match[1]) if match else None


def rejected_argument(stderr: str) -> str | None:
    """The line in which a CLI says that it does not know one of its arguments."""
    return next((line for line in stderr.split("\n") if re.search(_TOO_OLD, line, re.I)), None)


def _status_in(message: str) -> int | None:
    match = re.search(_STATUS, message)
    return int(match[1]) if match else None


def _first_match(table: dict[Failure, str], message: str) -> Failure | None:
    return next((kind for kind, words in table.items() if re.search(words, message, re.I)), None)
