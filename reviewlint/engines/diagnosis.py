"""Tell what kind of failure a server's or a CLI's message describes."""

import re

from reviewlint.engines.base import Failure

_STATUS = r"(?i)(?:^|status(?: code)?:? |HTTP |error:? |code\W{1,3})\(?([45]\d\d)\b"
_LOGIN = (
    r"not (?:logged in|authenticated)|/login|log ?in again|sign in again|unauthori[sz]ed"
    r"|authenticat|auth method|api.?key|credential|missing environment variable|refresh token"
)
_SPAN = r"(\d+(?:\.\d+)?) ?(ms|milli|h|m|s)"
_PAUSE = rf"(?:retry|try again) (?:in|after) ((?:{_SPAN})+)"
_SECONDS = {"ms": 0.001, "milli": 0.001, "s": 1, "m": 60, "h": 3600}
_TOO_OLD = (
    r"(?:unknown|unexpected|unrecognized) (?:option|argument|feature flag|subcommand)"
    r"|invalid values:|allowed choices are"
    # OpenCode prints just its usage.
    r"|^opencode \w+ \["
)
# An error's code says more than its status: a spent quota is a 429, and an overflow may be a 500.
_CODES = {
    Failure.TOO_LONG: (
        r"context_length_exceeded|exceed_context_size_error|request_too_large|max_output_tokens"
        r"|max_tokens_exceeded|ContextOverflow"
    ),
    Failure.FATAL: r"insufficient_quota|billing_(?:error|hard_limit|not_active)|model_?not_?found",
}
_TOO_LONG = (
    r"is too long|context.(?:window|length|size)|exceeds the maximum (?:length|number of tokens)"
    r"|maximum model length|request too large"
)
_SPENT = (
    r"insufficient.(?:quota|credit|balance)|credit balance|(?:usage|spend).limit"
    r"|hit your .{0,20}limit|daily quota"
)
_WORDS = {
    Failure.TOO_LONG: _TOO_LONG,
    Failure.FATAL: (
        rf"{_SPENT}|billing|model .{{0,80}}not (?:found|supported|exist)|model.not.found"
        r"|(?:unknown|invalid|not a valid) model|cannot use this model|no models available"
        rf"|{_LOGIN}"
    ),
}
_WITHOUT_STATUS = {
    Failure.UNREACHABLE: (
        r"ECONNREFUSED|ENOTFOUND|EAI_AGAIN|connection ?(?:refused|error)|(?:unable to|cannot) "
        r"connect|error sending request|fetch failed"
    ),
    Failure.RATE_LIMIT: r"rate.?limit|too many requests",
    Failure.OUTAGE: (
        r"overloaded|high demand|internal (?:server )?error|timed out"
        r"|(?:service|temporarily) unavailable|bad gateway"
        r"|stream (?:disconnected|closed|ended)|connection.(?:failed|reset|closed|lost)"
        r"|ECONNRESET|socket (?:hang up|connection)|^terminated"
    ),
}


def classify(message: str, status: int | None = None) -> Failure:
    """What is not recognised is REJECTED, never an outage, which a gate may forgive."""
    if failure := _first_match(_CODES, message):
        return failure
    status, has_pause = status or _status_in(message), requested_pause(message) is not None
    if status == 413:
        return Failure.TOO_LONG
    if status == 429 or (has_pause and not status):
        if _never_fits(message):
            return Failure.TOO_LONG
        is_spent = not has_pause and re.search(_SPENT, message, re.I)
        return Failure.FATAL if is_spent else Failure.RATE_LIMIT
    if status and (status in (408, 409) or status >= 500):
        # Local servers and gateways give these two the status of a crash.
        told = {Failure.TOO_LONG: _TOO_LONG, Failure.FATAL: _SPENT} if status == 500 else {}
        return _first_match(told, message) or Failure.OUTAGE
    if status in (401, 402, 403, 404):
        return Failure.FATAL
    guess = None if status else _first_match(_WITHOUT_STATUS, message)
    return _first_match(_WORDS, message) or guess or Failure.REJECTED


def _never_fits(message: str) -> bool:
    sizes = re.search(r"Limit:? (\d+),.{0,30}Requested:? ~?(\d+)", message)
    return "request too large" in message.lower() or bool(sizes and int(sizes[2]) > int(sizes[1]))


def needs_login(message: str, status: int | None = None) -> bool:
    return (status or _status_in(message)) == 401 or bool(re.search(_LOGIN, message, re.I))


def requested_pause(message: str) -> float | None:
    """From `4.77s`, `800ms`, `9m38.016s` or `20 seconds`."""
    if not (match := re.search(_PAUSE, message, re.I)):
        return None
    spans = re.findall(_SPAN, match[1].lower())
    return sum(float(number) * _SECONDS[unit] for number, unit in spans)


def rejected_argument(stderr: str) -> str | None:
    """The line in which a CLI says that it does not know one of its arguments."""
    return next((line for line in stderr.split("\n") if re.search(_TOO_OLD, line, re.I)), None)


def _status_in(message: str) -> int | None:
    match = re.search(_STATUS, message)
    return int(match[1]) if match else None


def _first_match(table: dict[Failure, str], message: str) -> Failure | None:
    return next((kind for kind, words in table.items() if re.search(words, message, re.I)), None)
