"""Fetch commits from a remote as objects only: no ref, index or file of the checkout changes."""

import re
from base64 import b64encode
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from reviewlint.core.environment import Environment
from reviewlint.core.errors import GitError, UserError
from reviewlint.git.process import Git
from reviewlint.git.repository import Repository

_FIRST_DEPTH = 32
_DEPTH_GROWTH = 8
_LAST_DEPTH = 20_000


class Origin:
    def __init__(
        self,
        repository: Repository,
        server: str = "",
        authorization: str = "",
        remote: str = "origin",
    ) -> None:
        """The `authorization` header goes to `server` alone, and is stored nowhere."""
        self._shallow_file = repository.common_dir / "shallow"
        self._git = repository.git
        self._remote = remote
        if server and authorization:
            key = f"http.{server.rstrip('/')}/.extraheader"
            # The empty value drops a header that the checkout stored, since two are refused.
            settings = [(key, ""), (key, f"Authorization: {authorization}")]
            self._git = self._git.with_settings(settings)

    def branch_tip(self, branch: str) -> str | None:
        ref = f"refs/heads/{branch}"
        listing = self._git.run("ls-remote", "--", self._remote, ref).decode(errors="replace")
        found = re.search(rf"^(\w+)\t{re.escape(ref)}$", listing, re.MULTILINE)
        return found[1] if found else None

    def obtain(self, *oids: str) -> None:
        """Raises GitError if the remote will not give one of them."""
        for oid in oids:
            if not re.fullmatch("[0-9a-f]{40,64}", oid):
                raise UserError(f"`{oid}` is no commit id. Check the job's event or variables.")
        if missing := [oid for oid in oids if not self._has(oid)]:
            # With a depth, a fetch would make a full clone shallow.
            self._fetch(*missing, options=[f"--depth={_FIRST_DEPTH}"] if self._boundary() else [])

    def connect(self, base: str, head: str) -> bool:
        """Deepen until the merge base is certain, and say whether there is one."""
        self.obtain(base, head)
        depth = 0
        while self._is_cut(f"{base}...{head}"):
            # Never less than the checkout has, which the fetch would take away.
            depth = max(_FIRST_DEPTH, depth * _DEPTH_GROWTH, len(self._commits("--all")))
            reach = f"--depth={depth}" if depth < _LAST_DEPTH else "--unshallow"
            self._fetch(base, head, options=[reach])
            if depth >= _LAST_DEPTH:
                break
        return bool(self._git.run("merge-base", base, head, allow=(0, 1)))

    def complete(self, head: str) -> None:
        """Have the whole history of `head`."""
        self.obtain(head)
        if self._is_cut(head):
            self._fetch(head, options=["--unshallow"])

    def _is_cut(self, revisions: str) -> bool:
        """History that is cut off on either side may hide a nearer merge base."""
        boundary = self._boundary()
        return bool(boundary) and not boundary.isdisjoint(self._commits(revisions))

    def _boundary(self) -> set[bytes]:
        with suppress(FileNotFoundError):
            return set(self._shallow_file.read_bytes().split())
        return set()

    def _commits(self, revisions: str) -> list[bytes]:
        return self._git.run("rev-list", revisions, "--").split()

    def _has(self, oid: str) -> bool:
        with suppress(GitError):
            self._git.run("cat-file", "-e", f"{oid}^{{commit}}")
            return True
        return False

    def _fetch(self, *oids: str, options: Sequence[str] = ()) -> None:
        quietly = "--quiet --no-tags --no-recurse-submodules --no-write-fetch-head"
        self._git.run("fetch", *quietly.split(), *options, "--", self._remote, *oids)


def basic_authorization(user: str, token: str) -> str:
    """Empty if the token is."""
    return token and f"basic {b64encode(f'{user}:{token}'.encode()).decode()}"


def check_out_remote(url: str, revision: str, directory: Path, environment: Environment) -> str:
    """Put one commit of another repository into an empty directory, and return its id."""
    # A hook's variables would point git at the repository under review.
    local = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
    variables = {name: value for name, value in environment.variables.items() if name not in local}
    git = Git(directory, variables).with_env(GIT_ALLOW_PROTOCOL="https:http:ssh:git:file")
    git.run("init", "--quiet", "--template=")
    try:
        git.run("fetch", "--quiet", "--depth=1", "--", url, revision)
    except GitError as error:
        raise UserError(f"{error} Check the URL, the revision and your access.") from None
    git.run("-c", "core.autocrlf=false", "checkout", "--quiet", "FETCH_HEAD")
    return git.run("rev-parse", "HEAD").decode().strip()
