"""What publishing reads from a merge request, and writes to it."""

import re
from collections.abc import Collection, Sequence
from functools import cached_property
from urllib.parse import quote

from msgspec import Struct

from reviewlint.core.errors import UserError
from reviewlint.forge.gitlab.diff_notes import DiffVersion, FilePatch, body_of, position_of
from reviewlint.forge.gitlab.quick_actions import disarmed
from reviewlint.forge.gitlab.rest import GitLabClient
from reviewlint.forge.patches import shows_all
from reviewlint.forge.protocol import (
    Comment,
    InlineComment,
    NotFound,
    Posted,
    Remark,
    Thread,
    Unprocessable,
)

_DEVELOPER = 30
_DIFFS_PER_PAGE = 20


class _User(Struct):
    id: int
    username: str


class _Member(Struct):
    access_level: int


class _Authored(Struct):
    author: _User | None


class _Note(_Authored):
    id: int
    body: str
    type: str | None = None
    system: bool = False
    resolved: bool | None = None


class _Discussion(Struct):
    id: str
    notes: list[_Note]


class MergeRequest:
    cannot_comment = "The token may not comment: it needs the `api` scope."
    cannot_resolve = "GitLab resolves a thread only for a token with the Developer role."
    log_format = "text"

    def __init__(self, client: GitLabClient, project: str, number: int) -> None:
        """`project` is a path or an id."""
        if not re.fullmatch(r"\d+|[\w.-]+(/[\w.-]+)+", project):
            raise UserError("the project is not named. Pass --repo GROUP/NAME.")
        self.name = f"{project}!{number}"
        self._client = client
        self._project = f"/projects/{quote(project, safe='')}"
        self._path = f"{self._project}/merge_requests/{number}"

    def head(self) -> str:
        return self._version.head_commit_sha or ""

    def author(self) -> str:
        return _username(self._client.read(self._path, _Authored))

    def may_write(self, user: str) -> bool:
        accounts = self._client.read(f"/users?username={quote(user, safe='')}", list[_User])
        return any(self._access_level(account) >= _DEVELOPER for account in accounts)

    def own_comments(self) -> list[Comment]:
        """A reply turns a plain note into a discussion, so they are looked for among those."""
        openings = (discussion.notes[0] for discussion in self._own_discussions())
        return [_comment(note) for note in openings if note.type != "DiffNote"]

    def own_threads(self) -> list[Thread]:
        return [_thread(d) for d in self._own_discussions() if d.notes[0].type == "DiffNote"]

    def add_threads(self, head: str, comments: Sequence[InlineComment]) -> Posted:
        """One by one: a batch of drafts shows its faults only once it is too late to mend them."""
        files = self._diffs({comment.path for comment in comments})
        posted, refusal = [], None
        for comment in comments:
            if (file := files.get(comment.path)) and shows_all(file.diff, comment.lines):
                position = position_of(comment.lines, file, self._version)
                try:
                    self._write_note("POST", "discussions", body_of(comment), position=position)
                    posted.append(comment)
                except Unprocessable as error:
                    refusal = error
        return Posted(posted, refusal)

    def add_comment(self, body: str) -> None:
        self._write_note("POST", "notes", body)

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._write_note("PUT", f"notes/{comment.id}", body)

    def edit_thread(self, thread: Thread, body: str) -> None:
        self._write_note("PUT", f"discussions/{thread.id}/notes/{thread.opening.id}", body)

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        self._client.write("PUT", f"{self._path}/discussions/{thread.id}", {"resolved": resolved})

    def _write_note(self, method: str, path: str, body: str, **more: object) -> None:
        """Every text goes through here, since an edit runs quick actions too."""
        self._client.write(method, f"{self._path}/{path}", {"body": disarmed(body), **more})

    @cached_property
    def _version(self) -> DiffVersion:
        """Read once, so that positions name the head that was checked, whatever is pushed next."""
        if versions := self._client.read(f"{self._path}/versions", list[DiffVersion]):
            return versions[0]
        raise UserError(f"GitLab has no diff of {self.name} yet. Try again later.")

    @cached_property
    def _own_user(self) -> _User:
        return self._client.read("/user", _User)

    def _own_discussions(self) -> list[_Discussion]:
        return [
            discussion
            for discussion in self._client.read_all(f"{self._path}/discussions", _Discussion)
            for opening in discussion.notes[:1]
            if opening.author == self._own_user and not opening.system
        ]

    def _access_level(self, user: _User) -> int:
        """`all` takes in what the project's groups grant."""
        try:
            return self._client.read(f"{self._project}/members/all/{user.id}", _Member).access_level
        except NotFound:
            return 0

    def _diffs(self, paths: Collection[str]) -> dict[str, FilePatch]:
        files = {}
        for file in self._client.read_all(f"{self._path}/diffs", FilePatch, _DIFFS_PER_PAGE):
            if file.new_path in paths:
                files[file.new_path] = file
            if len(files) == len(paths):
                break
        return files


def _comment(note: _Note) -> Comment:
    return Comment(str(note.id), note.body)


def _thread(discussion: _Discussion) -> Thread:
    opening, *later = discussion.notes
    answers = [Remark(_username(note), note.body) for note in later if not note.system]
    return Thread(discussion.id, bool(opening.resolved), _comment(opening), answers)


def _username(item: _Authored) -> str:
    return item.author.username if item.author else ""
