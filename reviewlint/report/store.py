"""Read reports, and keep the newest ones under the git directory."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

import msgspec

from reviewlint.core.errors import UserError
from reviewlint.core.files import write_atomically
from reviewlint.core.limits import MIB, REPORT_BYTES
from reviewlint.core.report import SCHEMA_VERSION, Report
from reviewlint.core.text import decode
from reviewlint.git.repository import Project

LAST = "last"
_KEPT = 50
_ID = re.compile(r"\d{8}-\d{6}-[0-9a-f]{9}")


class _Header(msgspec.Struct):
    schema_version: int


class ReportStore:
    def __init__(self, project: Project) -> None:
        """Outside a repository nothing is kept."""
        self._directory = project.state_dir / "reports" if project.state_dir else None
        self._here = project.environment.directory

    @staticmethod
    def new_id() -> str:
        """Ids sort by when their run began, so a late result never displaces a newer one."""
        seconds, nanoseconds = divmod(time.time_ns(), 10**9)
        moment = time.strftime("%Y%m%d-%H%M%S", time.gmtime(seconds))
        return f"{moment}-{nanoseconds // 1000:05x}{os.urandom(2).hex()}"

    @staticmethod
    def is_id(reference: str) -> bool:
        return reference == LAST or bool(_ID.fullmatch(reference))

    def ids(self) -> list[str]:
        """Oldest first."""
        files = self._directory.glob("*.json") if self._directory else ()
        return sorted(file.stem for file in files if _ID.fullmatch(file.stem))

    def keep(self, report_id: str, report: Report) -> None:
        """Raises OSError."""
        if self._directory:
            write_atomically(self._directory / f"{report_id}.json", msgspec.json.encode(report))
            for old in self.ids()[:-_KEPT]:
                for file in self._directory.glob(f"{old}.*"):
                    with suppress(OSError):
                        file.unlink()

    def file_beside(self, report_id: str, suffix: str) -> Path:
        """A file that lives and goes with a kept report."""
        if self._directory is None:
            raise UserError(
                "reports are kept in a git directory, and this is none. Run `git init`."
            )
        return self._directory / f"{report_id}{suffix}"

    def path_of(self, reference: str) -> Path:
        """`reference` is a path, a kept report's id, or `last`."""
        if not self.is_id(reference):
            return self._here / reference
        ids = self.ids()
        if not self._directory or not ids or reference not in (LAST, *ids):
            raise UserError(
                f"there is no report `{reference}` here. Run a review first, or name a file that "
                "`--format json` wrote."
            )
        return self._directory / f"{ids[-1] if reference == LAST else reference}.json"

    def last_plan(self) -> str:
        """The id of the latest review of a plan, approved or not."""
        for report_id in reversed(self.ids()):
            with suppress(UserError):
                if self.load(report_id).manifest.profile == "plan":
                    return report_id
        raise UserError("no plan was reviewed here. Run `reviewlint scan --profile plan FILE`.")

    def load(self, reference: str) -> Report:
        return parse_report(read_input(self.path_of(reference), reference), reference)


def read_input(path: Path, name: str) -> bytes:
    """A report, or another tool's results."""
    try:
        with path.open("rb") as file:
            too_large = os.fstat(file.fileno()).st_size > REPORT_BYTES
            data = b"" if too_large else file.read(REPORT_BYTES)
    except OSError as error:
        raise UserError(f"cannot read {name}: {error.strerror}. Check the path.") from None
    if too_large:
        raise UserError(f"{name} is over the limit of {REPORT_BYTES // MIB} MiB. Use --shard.")
    return data


def parse_report(data: bytes, name: str) -> Report:
    text = decode(data)
    try:
        version = msgspec.json.decode(text, type=_Header).schema_version
        if version > SCHEMA_VERSION:
            raise UserError(
                f"{name} has schema_version {version}, and this reviewlint reads up to "
                f"{SCHEMA_VERSION}. Upgrade reviewlint."
            )
        return msgspec.json.decode(text, type=Report)
    except (msgspec.DecodeError, RecursionError) as error:
        problem = "is cut short" if "truncated" in str(error) else "is not a reviewlint report"
        raise UserError(
            f"{name} {problem} ({error}). Name a whole file that `--format json` wrote."
        ) from None
