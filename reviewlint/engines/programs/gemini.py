"""Gemini CLI."""

import json
import re
from collections.abc import Iterable
from typing import ClassVar

from msgspec import Struct

from reviewlint.engines.base import Failure, Reply, Request
from reviewlint.engines.diagnosis import classify
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation
from reviewlint.engines.programs.providers import provider_variables

_DENY_ALL = '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'
# No flag or variable sets these, so they go in a file in its directory.
_SETTINGS = {
    "general": {"maxAttempts": 1},
    "context": {
        "includeDirectoryTree": False,
        "fileFiltering": {"respectGeminiIgnore": True, "enableRecursiveFileSearch": False},
    },
    "hooksConfig": {"enabled": False},
    # It takes similar findings for a loop, and drops the reply.
    "model": {"disableLoopDetection": True},
}
_RETRY_NOTICE = r"(?m)^Attempt \d+ failed.*(?=\. Retrying)"
# Recent versions print only the server's reason, without the name of the error.
_INELIGIBLE = (
    r"(?:IneligibleTierError:|This client is no longer supported|Your current account is not "
    r"eligible)[^.\n]*"
)
_LOGIN_SIGNS = r"selectedType|GEMINI_API_KEY|GOOGLE_GENAI_USE_"


class _Tokens(Struct):
    prompt: int = 0
    cached: int = 0
    candidates: int = 0
    thoughts: int = 0


class _ModelStats(Struct):
    tokens: _Tokens


class _Stats(Struct, frozen=True):
    models: dict[str, _ModelStats] = {}


class _Error(Struct):
    message: str
    code: int | str | None = None


class _Result(Struct):
    response: str | None = None
    stats: _Stats = _Stats()
    error: _Error | None = None


class Gemini(CliEngine):
    name = binary = "gemini"
    login = "`gemini` and sign in, or set GEMINI_API_KEY"
    destination = "Google"
    settings: ClassVar = {"GEMINI_CLI_NO_RELAUNCH": "true", "GEMINI_SANDBOX": "false"}
    refusals: ClassVar = {
        _INELIGIBLE: "Google does not serve this login. Set GEMINI_API_KEY, then run `gemini` and "
        "choose `Use Gemini API Key` under /auth. For a Code Assist licence, set "
        "GOOGLE_CLOUD_PROJECT instead."
    }

    def variables(self) -> Iterable[str]:
        yield from provider_variables("google/")
        yield from ("GEMINI_API_KEY_*", "GEMINI_MODEL", "GEMINI_CLI_HOME", "GEMINI_CLI_SYSTEM_*")
        yield from ("GEMINI_CLI_CUSTOM_HEADERS", "GEMINI_CLI_USE_COMPUTE_ADC", "GEMINI_FORCE_*")
        yield from ("GOOGLE_GENAI_*", "GOOGLE_GEMINI_BASE_URL")

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        private.write(".env", self._login_dotenv())
        private.write(private.cwd / ".gemini/settings.json", json.dumps(_SETTINGS))
        # An `@name` that matches a file would pull it in, and alter the diff.
        private.write(private.cwd / ".geminiignore", "*\n")
        policy = private.write("deny.toml", _DENY_ALL)
        arguments = [
            # Where an administrator has policies, `--admin-policy` is ignored.
            *("--output-format", "json", "--admin-policy", policy, "--policy", policy),
            *("--skip-trust", "--extensions", "none", "--allowed-mcp-server-names", "none"),
            *self.model_arguments,
        ]
        environment = {
            "GEMINI_SYSTEM_MD": private.write("system.md", request.system),
            # The flag takes effect only after settings are read.
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        return Invocation(arguments, request.prompt, environment)

    def is_last(self, line: str) -> bool:
        # When it picks the model itself, it retries whatever its settings say.
        return bool(re.match(_RETRY_NOTICE, line))

    def read(self, output: Output) -> Reply | None:
        if output.exit_code is None and (notice := re.search(_RETRY_NOTICE, output.stderr)):
            is_limited = classify(notice[0]) is Failure.RATE_LIMIT
            raise self.error(notice[0], Failure.RATE_LIMIT if is_limited else Failure.OUTAGE)
        result = last_event(output.stdout, _Result) or last_event(output.stderr, _Result)
        if result is None:
            return None
        tokens = [model.tokens for model in result.stats.models.values()]
        reply = Reply(
            result.response or "",
            sum(used.prompt for used in tokens),
            sum(used.candidates + used.thoughts for used in tokens),
            sum(used.cached for used in tokens),
        )
        if error := result.error:
            # Otherwise the code is the CLI's own exit code.
            status = error.code if isinstance(error.code, int) and error.code >= 400 else None
            raise self.error(error.message, status=status, spent=reply)
        if result.response == "" and not tokens:
            raise self.error("it sent nothing, as it does when a prompt is too long")
        return None if result.response is None else reply

    def is_logged_in(self, ask: Ask) -> bool:
        settings = self.read_config("GEMINI_CLI_HOME", "~", ".gemini/settings.json")
        signs = [settings, self._login_dotenv(), *self.options.environment.for_engines]
        return bool(re.search(_LOGIN_SIGNS, " ".join(signs)))

    def list_models(self, ask: Ask) -> Iterable[str]:
        return re.findall(r"(?m)^(\S+) \(", ask("--list-models").stdout)

    def _login_dotenv(self) -> str:
        """Gemini's own lines of the user's `.env`, which the private one would otherwise hide."""
        texts = (self.read_config("GEMINI_CLI_HOME", "~", n) for n in (".gemini/.env", ".env"))
        text = next(filter(None, texts), "")
        return "\n".join(re.findall(r"(?m)^\s*(?:export )?(?:GEMINI|GOOGLE)_.*", text))


create = Gemini
status = Gemini.status
