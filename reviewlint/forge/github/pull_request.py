"""What publishing reads from a pull request, and writes to it."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import quote

from reviewlint.core.errors import UserError
from reviewlint.core.text import count
from reviewlint.forge.exchange import TooLarge
from reviewlint.forge.github.client import GitHubClient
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
from reviewlint.report.markup import fenced

_PAGE = 100
# So few comments fit into one reply, however long they are.
_SMALL_PAGE = 10
_FILE_PAGES = 30
_QUERY = """query($owner: String!, $name: String!, $number: Int!%s) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) { %s } }
}"""
_PAGING = ", $first: Int!, $after: String"
_CONNECTION = "%s(first: $first, after: $after) { nodes { %s } pageInfo { hasNextPage endCursor } }"
_COMMENT = "fullDatabaseId body viewerDidAuthor"
_ANSWERS = "answers: comments(last: 50) { nodes { body author { login } } }"
_THREAD = f"id isResolved comments(first: 1) {{ nodes {{ {_COMMENT} }} }} {_ANSWERS}"
_MUTATION = "mutation($id: ID!) { %s(input: {threadId: $id}) { thread { id } } }"


class PullRequest:
    cannot_comment = (
        "The token may not comment: it needs `pull-requests: write`, which a fork's run never has."
    )
    cannot_resolve = "GitHub resolves a thread only for a token with `contents: write`."
    log_format = "github"

    def __init__(self, client: GitHubClient, repository: str, number: int) -> None:
        if not re.fullmatch(r"[\w.-]+/[\w.-]+", repository):
            raise UserError("the repository is not named. Pass --repo OWNER/NAME.")
        self.name = f"{repository}#{number}"
        self._client = client
        self._repository = f"/repos/{repository}"
        self._number = number
        owner, name = repository.split("/")
        self._variables = {"owner": owner, "name": name, "number": number}

    def head(self) -> str:
        return str(self._query(_QUERY % ("", "headRefOid"))["headRefOid"])

    def author(self) -> str:
        return _login(self._query(_QUERY % ("", "author { login }")))

    def may_write(self, user: str) -> bool:
        """A comment's `authorAssociation` describes a relationship, and not a permission."""
        try:
            answer = self._client.get(
                f"{self._repository}/collaborators/{quote(user, safe='')}/permission"
            )
        except NotFound:
            return False
        return answer["permission"] in ("admin", "write")

    def own_comments(self) -> list[Comment]:
        nodes = self._nodes("comments", _COMMENT)
        return [_comment(node) for node in nodes if node["viewerDidAuthor"]]

    def own_threads(self) -> list[Thread]:
        return [
            Thread(node["id"], node["isResolved"], _comment(opening), _answers(node))
            for node in self._nodes("reviewThreads", _THREAD)
            for opening in node["comments"]["nodes"]
            if opening["viewerDidAuthor"]
        ]

    def add_threads(self, head: str, comments: Sequence[InlineComment]) -> Posted:
        with suppress(Unprocessable):
            return self._add_review(head, comments)
        # One line outside GitHub's own diff fails the whole review, and it does not say which.
        patches = self._patches({comment.path for comment in comments})
        shown = [c for c in comments if shows_all(patches.get(c.path, ""), c.lines)]
        try:
            return self._add_review(head, shown)
        except Unprocessable as error:
            return Posted([], error)

    def add_comment(self, body: str) -> None:
        self._write("POST", f"issues/{self._number}/comments", {"body": body})

    def edit_comment(self, comment: Comment, body: str) -> None:
        self._write("PATCH", f"issues/comments/{comment.id}", {"body": body})

    def edit_thread(self, thread: Thread, body: str) -> None:
        self._write("PATCH", f"pulls/comments/{thread.opening.id}", {"body": body})

    def set_resolved(self, thread: Thread, resolved: bool) -> None:
        mutation = "resolveReviewThread" if resolved else "unresolveReviewThread"
        self._client.graphql(_MUTATION % mutation, id=thread.id)

    def _add_review(self, head: str, comments: Sequence[InlineComment]) -> Posted:
        if listed := list(map(_as_posted, comments)):
            body = f"reviewlint: {count(len(listed), 'new finding')}."
            review = {"commit_id": head, "event": "COMMENT", "body": body, "comments": listed}
            self._write("POST", f"pulls/{self._number}/reviews", review)
        return Posted(comments)

    def _patches(self, paths: Collection[str]) -> dict[str, str]:
        """GitHub has none for a very large file."""
        patches: dict[str, str] = {}
        listing = f"{self._repository}/pulls/{self._number}/files?per_page={_PAGE}"
        for page in range(1, _FILE_PAGES + 1):
            try:
                files = self._client.get(f"{listing}&page={page}")
            except TooLarge:
                continue
            patches |= {file["filename"]: file.get("patch") or "" for file in files}
            if len(files) < _PAGE or patches.keys() >= set(paths):
                break
        return patches

    def _write(self, method: str, path: str, content: Mapping[str, object]) -> None:
        self._client.write(method, f"{self._repository}/{path}", content)

    def _query(self, query: str, **variables: object) -> Any:
        answer = self._client.graphql(query, **self._variables, **variables)
        return answer["repository"]["pullRequest"]

    def _nodes(self, connection: str, fields: str) -> Iterator[Any]:
        query = _QUERY % (_PAGING, _CONNECTION % (connection, fields))
        size, cursor = _PAGE, None
        while True:
            try:
                page = self._query(query, first=size, after=cursor)[connection]
            except TooLarge:
                if size == _SMALL_PAGE:
                    raise
                size = _SMALL_PAGE
                continue
            yield from filter(None, page["nodes"])
            if not page["pageInfo"]["hasNextPage"]:
                return
            cursor = page["pageInfo"]["endCursor"]


def _comment(node: Mapping[str, Any]) -> Comment:
    return Comment(str(node["fullDatabaseId"]), node["body"])


def _answers(thread: Mapping[str, Any]) -> list[Remark]:
    return [Remark(_login(node), node["body"]) for node in thread["answers"]["nodes"] if node]


def _login(node: Mapping[str, Any]) -> str:
    """Empty once the account is deleted."""
    return str((node["author"] or {}).get("login", ""))


def _as_posted(comment: InlineComment) -> dict[str, object]:
    path, lines, body, suggestion = comment
    start = {"start_line": lines[0], "start_side": "RIGHT"} if len(lines) > 1 else {}
    body += f"\n\n{fenced(suggestion, 'suggestion')}" if suggestion else ""
    return {"path": path, "line": lines[-1], "side": "RIGHT", **start, "body": body}
