"""OpenCode."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import ClassVar

from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.engines.base import EngineOptions, Failure, Reply, Request
from reviewlint.engines.diagnosis import classify
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event, parse_events
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation
from reviewlint.engines.programs.providers import provider_variables
from reviewlint.engines.programs.reasoning import nearest_level

_DENY_ALL = {"*": "deny"}
_LOGGED_ERROR = r'message=(?:"stream error"|failed ref=\S+) .*?\berror="((?:[^"\\]|\\.)*)"'
_STOPS = {"length": Failure.TOO_LONG, "unknown": Failure.OUTAGE, "tool-calls": Failure.INVALID}


class _Cache(Struct, frozen=True):
    read: int = 0
    write: int = 0


class _Tokens(Struct, frozen=True):
    input: int = 0
    output: int = 0
    reasoning: int = 0
    cache: _Cache = _Cache()


class _Part(Struct, frozen=True, rename={"message": "messageID"}):
    message: str = ""
    text: str = ""
    reason: str = ""
    tokens: _Tokens = _Tokens()
    cost: float | None = None


class _Cause(Struct, frozen=True, rename="camel"):
    message: str = ""
    status_code: int | None = None


class _Error(Struct):
    name: str
    data: _Cause = _Cause()


class _Event(Struct):
    type: str
    part: _Part = _Part()
    error: _Error | None = None


class _Model(Struct):
    id: str
    variants: dict[str, object] = {}


class OpenCode(CliEngine):
    name = binary = "opencode"
    login = "`opencode auth login`"
    destination = "the provider set in OpenCode; with none, OpenCode's free models"
    settings: ClassVar = {
        # An agent that fails to load is replaced by one with every tool. This covers that too.
        "OPENCODE_PERMISSION": json.dumps(_DENY_ALL),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_DISABLE_CLAUDE_CODE": "1",
        "OPENCODE_DISABLE_EXTERNAL_SKILLS": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        # Compaction would have the model review a summary of the change.
        "OPENCODE_DISABLE_AUTOCOMPACT": "1",
    }

    def variables(self) -> Iterable[str]:
        yield from ("OPENCODE_CONFIG*", "OPENCODE_DB", "OPENCODE_DISABLE_*", "OPENCODE_MODELS_*")
        yield from provider_variables(self.options.model)
        yield from filter(None, [self.options.api_key_env])
        names = (f"opencode/{name}" for name in ("config.json", "opencode.json", "opencode.jsonc"))
        config = self.read_config("XDG_CONFIG_HOME", "~/.config", *names)
        config += self.read_config("OPENCODE_CONFIG", "", "")
        yield from re.findall(r"\{env:(\w+)\}", config + json.dumps(_inline_config(self.options)))

    def choose_effort(self, ask: Ask) -> str | None:
        # It ignores a variant that the model lacks. Finding the nearest takes seconds, which only
        # the user's own choice is worth.
        wanted = self.options.reasoning_effort
        provider, _, name = (self.options.model or "").partition("/")
        if name and self.options.reasoning_is_chosen:
            listing = ask("models", provider, "--verbose", "--pure").stdout
            for model in parse_events(listing, _Model):
                if model.id == name:
                    return nearest_level(wanted, model.variants)
        return wanted

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        # By reference, because OpenCode would expand a `{file:…}` in the text itself.
        system = Path(private.write("system.md", request.system)).as_posix()
        agent = {"mode": "primary", "prompt": f"{{file:{system}}}", "permission": _DENY_ALL}
        config = {"snapshot": False, "share": "disabled", "lsp": False, "formatter": False}
        environment = {
            "OPENCODE_CONFIG_CONTENT": json.dumps(
                {**_inline_config(self.options), **config, "agent": {"reviewlint": agent}},
                ensure_ascii=False,
            ),
            "OPENCODE_DB": ":memory:",
        }
        arguments = [
            *("run", "--pure", "--format", "json", "--agent", "reviewlint", "--title", "review"),
            *("--dir", str(private.cwd), "--print-logs", "--log-level", "ERROR"),
            *self.model_arguments,
            *self.effort_arguments("--variant"),
        ]
        return Invocation(arguments, request.prompt, environment)

    def is_last(self, line: str) -> bool:
        # After a cut stream, or a call of a tool that it lacks, OpenCode asks again without end.
        if event := last_event(line, _Event):
            return event.part.reason in _STOPS
        return _logged_failure(line) is not None

    def read(self, output: Output) -> Reply | None:
        events = parse_events(output.stdout, _Event)
        error = next((event.error for event in events if event.error), None)
        if problem := _logged_failure(output.stderr):
            raise self.error(problem, status=error.data.status_code if error else None)
        if error:
            raise self.error(f"{error.name}: {error.data.message}", status=error.data.status_code)
        steps = [event.part for event in events if event.type == "step_finish"]
        if not steps:
            return None
        texts = [event.part for event in events if event.type == "text"]
        tokens = [step.tokens for step in steps]
        reply = Reply(
            "".join(part.text for part in texts if part.message == steps[-1].message),
            sum(used.input + used.cache.read + used.cache.write for used in tokens),
            sum(used.output + used.reasoning for used in tokens),
            sum(used.cache.read for used in tokens),
            # Zero is also what a model without a known price costs.
            sum(step.cost or 0 for step in steps) or None,
        )
        if (reason := steps[-1].reason) != "stop":
            failure = _STOPS.get(reason, Failure.REJECTED)
            raise self.error(f"the reply stopped early (reason: {reason})", failure, spent=reply)
        return reply

    def is_logged_in(self, ask: Ask) -> bool | None:
        listing = ask("auth", "list", "--pure").stdout
        return True if re.search(r"\b[1-9]\d* (?:credential|environment)", listing) else None

    def list_models(self, ask: Ask) -> Iterable[str]:
        return re.findall(r"(?m)^[^\s/]+/\S+", ask("models", "--pure").stdout)


def _logged_failure(log: str) -> str | None:
    """Only the log names an unknown model, or an API error before a minute of retries."""
    messages = re.findall(_LOGGED_ERROR, log)
    return next((text for text in messages if classify(text) is not Failure.REJECTED), None)


def _inline_config(options: EngineOptions) -> dict[str, object]:
    try:
        return dict(json.loads(options.environment.get("OPENCODE_CONFIG_CONTENT") or "{}"))
    except (ValueError, TypeError):
        raise UserError("OPENCODE_CONFIG_CONTENT is not a plain JSON object. Correct it.") from None


create = OpenCode
status = OpenCode.status
