"""A loopback GitHub with one pull request, which enforces the documented rules."""

import json
import re
import subprocess
import sys
import threading
from base64 import b64encode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qs, urlsplit

from tests.support.repos import git_environment

REPOSITORY = "octo/shop"
NUMBER = 7
BOT = "github-actions[bot]"
TOKEN = "test-token"
PERMISSIONS = {"author": "write", "maintainer": "admin", "outsider": "read"}
BODY_LIMIT = 65_536
DENIED = "Resource not accessible by integration"


class Refusal(Exception):
    def __init__(self, status, body, headers=None):
        self.answer = status, {"message": body} if isinstance(body, str) else body, headers or {}


@dataclass
class Comment:
    id: int
    body: str
    author: str = BOT
    # Where a review comment sits, and whether its thread is resolved.
    place: dict = field(default_factory=dict)
    resolved: bool = False
    # Pairs of a login and a body.
    replies: list = field(default_factory=list)

    @property
    def text(self):
        """Without the marker."""
        return self.body.partition("\n")[2]

    @property
    def thread_node(self):
        said = [(self.author, self.body), *self.replies]
        answers = [{"author": login and {"login": login}, "body": body} for login, body in said]
        return {
            "id": f"T{self.id}",
            "isResolved": self.resolved,
            "comments": {"nodes": [self.node]},
            "answers": {"nodes": answers[-50:]},
        }

    @property
    def node(self):
        own = self.author == BOT
        return {"fullDatabaseId": str(self.id), "body": self.body, "viewerDidAuthor": own}


class Hub(ThreadingHTTPServer):
    """The pull request is the branch `feature` of `repo`, against `main`."""

    daemon_threads = True

    def __init__(self, repo):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repo = repo
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.clone_url = f"{self.url}/{REPOSITORY}"
        self.env = {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/elsewhere/graphql",
            "GITHUB_REPOSITORY": REPOSITORY,
        }
        self.may_write = {"pull-requests", "contents"}
        self.reviews, self.threads, self.comments, self.requests = [], [], [], []
        # Files whose diff GitHub finds too large to show.
        self.unshown = set()
        # The answers to the next requests of a kind, instead of handling them or after it.
        self.instead, self.after = {}, {}
        self._ids = count(2**32)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def close(self):
        self.shutdown()
        self.server_close()

    @property
    def head(self):
        return self.repo.git("rev-parse", "feature")

    @property
    def writes(self):
        return [kind for kind in self.requests if kind not in ("query", "files")]

    @property
    def places(self):
        return [(thread.place["path"], thread.place["line"]) for thread in self.threads]

    def comment(self, body, author=BOT, **place):
        if not body or len(body) > BODY_LIMIT:
            raise Refusal(422, "Body is blank or too long (maximum is 65536 characters)")
        return Comment(next(self._ids), body, author, place)

    def answer(self, method, url, content):
        kind, handle = self._route(method, urlsplit(url), content)
        self.requests.append(kind)
        if self.instead.get(kind):
            raise self.instead[kind].pop(0)
        if kind in ("review", "comment", "edit") and "pull-requests" not in self.may_write:
            raise Refusal(403, DENIED)
        result = handle()
        if self.after.get(kind):
            raise self.after[kind].pop(0)
        return result or {}

    def _route(self, method, url, content):
        match method, url.path.removeprefix(f"/api/v3/repos/{REPOSITORY}/").split("/"):
            case "POST", ["", "elsewhere", "graphql"] if content["query"].startswith("mutation"):
                return "mutation", lambda: self._mutate(**content)
            case "POST", ["", "elsewhere", "graphql"]:
                return "query", lambda: self._query(**content)
            case "GET", ["pulls", "7", "files"]:
                return "files", lambda: self._files(parse_qs(url.query))
            case "GET", ["collaborators", login, "permission"] if login in PERMISSIONS:
                return "query", lambda: {"permission": PERMISSIONS[login]}
            case "POST", ["pulls", "7", "reviews"]:
                return "review", lambda: self._review(**content)
            case "POST", ["issues", "7", "comments"]:
                return "comment", lambda: self.comments.append(self.comment(content["body"]))
            case "PATCH", [("issues" | "pulls") as family, "comments", number]:
                return "edit", lambda: self._edit(family, int(number), **content)
        raise Refusal(404, "Not Found")

    def _query(self, query, variables):
        named = f"{variables['owner']}/{variables['name']}", variables["number"]
        if named != (REPOSITORY, NUMBER):
            raise _graphql_error("NOT_FOUND", "Could not resolve to a PullRequest")
        pull = {"headRefOid": self.head, "author": {"login": "author"}}
        pull = self._page(query, variables) if "first" in variables else pull
        return {"data": {"repository": {"pullRequest": pull}}}

    def _page(self, query, variables):
        if not 1 <= variables["first"] <= 100:
            raise _graphql_error("EXCESSIVE_PAGINATION", "`first` exceeds the limit of 100")
        name, nodes = "comments", [comment.node for comment in self.comments]
        if "reviewThreads" in query:
            name = "reviewThreads"
            nodes = [thread.thread_node for thread in self.threads]
        start = int(variables["after"] or 0)
        end = start + variables["first"]
        info = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
        return {name: {"nodes": nodes[start:end], "pageInfo": info}}

    def _mutate(self, query, variables):
        if "contents" not in self.may_write:
            raise _graphql_error("FORBIDDEN", DENIED)
        (thread,) = (thread for thread in self.threads if f"T{thread.id}" == variables["id"])
        name = re.search(r"(un)?resolveReviewThread", query)
        thread.resolved = not name[1]
        return {"data": {name[0]: {"thread": {"id": variables["id"]}}}}

    def _patches(self):
        diff = self.repo.git("diff", "--find-renames", "main...feature")
        files = re.findall(r"(?ms)^\+\+\+ b/(.*?)\t?\n(.*?)(?=^diff --git|\Z)", diff)
        return {path: None if path in self.unshown else patch for path, patch in files}

    def _files(self, query):
        size, page = min(100, int(query["per_page"][0])), int(query["page"][0])
        files = [
            {"filename": path} | ({"patch": patch} if patch else {})
            for path, patch in self._patches().items()
        ]
        return files[(page - 1) * size : page * size]

    def _review(self, commit_id, event, body, comments):
        if event != "COMMENT" or not body or commit_id != self.head:
            raise Refusal(422, "Unprocessable Entity")
        patches = self._patches()
        for comment in comments:
            _check_place(comment, patches.get(comment["path"]) or "")
        self.threads += [self.comment(**comment) for comment in comments]
        self.reviews.append(body)

    def _edit(self, family, number, body):
        comments = self.comments if family == "issues" else self.threads
        (comment,) = (comment for comment in comments if comment.id == number)
        assert comment.author == BOT, "someone else's comment was edited"
        comment.body = self.comment(body).body


def git_authorization():
    return "basic " + b64encode(f"x-access-token:{TOKEN}".encode()).decode()


def _graphql_error(kind, message):
    return Refusal(200, {"data": None, "errors": [{"type": kind, "message": message}]})


def _check_place(comment, patch):
    start, end = comment.get("start_line", comment["line"]), comment["line"]
    hunks = re.findall(r"(?m)^@@ -\S+ \+(\d+)(?:,(\d+))? @@", patch)
    inside = any(int(first) <= start and end < int(first) + int(size or 1) for first, size in hunks)
    if not inside or comment["side"] != "RIGHT" or comment.get("start_line", 0) >= end:
        raise Refusal(
            422, {"message": "Unprocessable Entity", "errors": ["Line could not be resolved"]}
        )


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.path.startswith(f"/{REPOSITORY}/"):
            return self._serve_git(sent)
        try:
            if not self.headers["User-Agent"]:
                raise Refusal(403, "Request forbidden by administrative rules")
            if self.headers["Authorization"] != f"Bearer {TOKEN}":
                raise Refusal(401, "Bad credentials")
            answer = self.server.answer(self.command, self.path, json.loads(sent or "null"))
            status, headers = 200, {}
        except Refusal as refusal:
            status, answer, headers = refusal.answer
        return self._send(status, headers, json.dumps(answer).encode())

    do_POST = do_PATCH = do_GET

    def _serve_git(self, sent):
        """As for a private repository: exactly one header must hold the token."""
        if self.headers.get_all("Authorization") != [git_authorization()]:
            return self._send(403, {}, b"")
        url = urlsplit(self.path)
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repo.root / ".git"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
            "PATH_INFO": url.path.removeprefix(f"/{REPOSITORY}"),
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
        }
        done = subprocess.run(
            ["git", "http-backend"], input=sent, env=git_environment(request), capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        return self._send(200, dict(re.findall(r"(Content-Type): (\S+)", head.decode())), body)

    def _send(self, status, headers, payload):
        self.send_response(status)
        for name, value in {"Content-Length": len(payload), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(payload)
