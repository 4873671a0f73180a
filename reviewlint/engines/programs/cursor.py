"""Cursor's CLI, from its documentation."""

import json
import re
from collections.abc import Iterable
from typing import ClassVar, Literal

from msgspec import Struct

from reviewlint.engines.base import Reply, Request
from reviewlint.engines.programs.cli_engine import Ask, CliEngine
from reviewlint.engines.programs.json_lines import last_event
from reviewlint.engines.programs.launching import Output
from reviewlint.engines.programs.private_directory import PrivateDirectory
from reviewlint.engines.programs.program import Invocation, whole_prompt, without_colour

_DENIED = (
    "Shell(*)",
    "Read(**)",
    "Read(/**)",
    "Write(**)",
    "Write(/**)",
    "WebFetch(*)",
    "Mcp(*:*)",
)


class _Usage(Struct, frozen=True, rename="camel"):
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0


class _Result(Struct):
    type: Literal["result"]
    is_error: bool
    result: str = ""
    usage: _Usage = _Usage()


class Cursor(CliEngine):
    name = "cursor"
    # It is also installed as `agent`, a name that other vendors use too.
    binary = "cursor-agent"
    installer = "the script at https://cursor.com/cli"
    login = "`cursor-agent login`"
    destination = "Cursor"
    refusals: ClassVar = {
        # Its own advice, `agent sandbox disable`, is left out: `--sandbox enabled` overrides that.
        r"Sandbox (?:mode is enabled but not available|failed to start).*": (
            "reviewlint runs Cursor only in its sandbox. On Linux, check AppArmor as "
            "https://cursor.com/docs/agent/terminal describes; on Windows, use WSL 2. "
            "Or choose another engine."
        )
    }

    def variables(self) -> Iterable[str]:
        return ("CURSOR_API_KEY", "CURSOR_CONFIG_DIR")

    def invocation(self, request: Request, private: PrivateDirectory) -> Invocation:
        permissions = json.dumps({"permissions": {"allow": [], "deny": _DENIED}})
        # The project may be taken to be the directory, or the repository around it.
        for project in (private.cwd, private.root):
            private.write(project / ".cursor/cli.json", permissions)
        arguments = [
            *("--print", "--output-format", "json", "--mode", "ask", "--sandbox", "enabled"),
            *("--trust", "--workspace", str(private.cwd), *self.model_arguments),
        ]
        return Invocation(arguments, whole_prompt(request))

    def is_last(self, line: str) -> bool:
        # It is known to linger after its result.
        return last_event(line, _Result) is not None

    def read(self, output: Output) -> Reply | None:
        result = last_event(output.stdout, _Result)
        if result is None:
            return None
        usage = result.usage
        sent = usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens
        reply = Reply(result.result, sent, usage.output_tokens, usage.cache_read_tokens)
        if result.is_error:
            raise self.error(result.result or "the request failed", spent=reply)
        return reply

    def is_logged_in(self, ask: Ask) -> bool:
        if "CURSOR_API_KEY" in self.environment():
            return True
        output = ask("status")
        return output.exit_code == 0 and not re.search(r"(?i)not (?:logged|auth)", output.stdout)

    def list_models(self, ask: Ask) -> Iterable[str]:
        return re.findall(r"(?m)^(\S+) - ", without_colour(ask("models").stdout))


create = Cursor
status = Cursor.status
