"""The pre-commit or prek process that started this one.

No variable says that it was given --all-files or --config, so its command line is read.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from reviewlint.core.environment import Environment
from reviewlint.core.text import digest

_PROGRAM = re.compile(r"(?i)(?:.*[/\\]|-m)?(pre[-_]commit|prek)(?:\.exe|[-\d.]*\.pyz)?")
# pre-commit takes any prefix of a long option. `--glob` and `--directory` are prek's.
_NAMES_FILES = re.compile(r"-[qv]*[ad]|--(?:a|fi|glob|directory)")
_CONFIG = re.compile(r"(?:-[aqv]*c|--con(?:f|fi|fig)?(?![\w-]))=?(.*)")
# A launcher, a wrapper such as `uv run`, and the caller of a detached run may stand in between.
_ANCESTORS = 4


class Runner(Struct, frozen=True):
    is_prek: bool
    arguments: Sequence[str]
    # Differs from run to run, even if a process id is used again.
    identity: str

    @property
    def names_files(self) -> bool:
        return any(map(_NAMES_FILES.match, self.arguments))

    @property
    def config(self) -> str | None:
        for word, following in zip(self.arguments, [*self.arguments[1:], ""], strict=False):
            if option := _CONFIG.match(word):
                return option[1] or following
        return None

    def claim(self, directory: Path, hook: object) -> bool:
        """True only in the first of the calls over which this run spreads a hook's files."""
        run = directory / "hook-runs" / self.identity
        try:
            run.mkdir(parents=True, exist_ok=True)
            (run / digest(hook)).touch(exist_ok=False)
        except OSError as error:
            # Without a record, every call reviews.
            return not (isinstance(error, FileExistsError) and run.is_dir())
        _forget_others(run)
        return True


def is_under_runner(environment: Environment) -> bool:
    return bool(environment.get("PRE_COMMIT"))


def find_runner(environment: Environment) -> Runner | None:
    if not is_under_runner(environment):
        return None
    import psutil

    with suppress(psutil.Error):
        process = psutil.Process()
        for _ in range(_ANCESTORS):
            process = psutil.Process(process.ppid())
            words = process.cmdline()
            # A shell that runs .git/hooks/pre-commit is no runner: it may start several.
            is_shell = process.name().removesuffix(".exe").endswith("sh")
            for position, word in enumerate(() if is_shell else words[:4]):
                if (program := _PROGRAM.fullmatch(word)) and "hooks" not in Path(word).parts[-2:]:
                    identity = digest(process.pid, process.create_time())
                    return Runner(program[1].lower() == "prek", words[position + 1 :], identity)
    return None


def _forget_others(run: Path) -> None:
    """At worst, a run that is under way at the same time reviews twice."""
    with suppress(OSError):
        for other in run.parent.iterdir():
            if other != run:
                for claim in other.iterdir():
                    claim.unlink()
                other.rmdir()
