"""What the loopback forges share: one pull request, its comments, and git over HTTP."""

import json
import re
import subprocess
import sys
import threading
from base64 import b64encode
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlsplit

from tests.support.repos import git_environment

REPOSITORY = "octo/shop"
NUMBER = 7
TOKEN = "test-token"


class Refusal(Exception):
    def __init__(self, status, body, headers=None):
        self.answer = status, {"message": body} if isinstance(body, str) else body, headers or {}


@dataclass
class Comment:
    id: int
    body: str
    author: str
    # Where a review comment sits, and whether its thread is resolved.
    place: dict = field(default_factory=dict)
    resolved: bool = False
    # Pairs of a login and a body.
    replies: list = field(default_factory=list)

    @property
    def text(self):
        """Without the marker."""
        return self.body.partition("\n")[2]


class StandIn(ThreadingHTTPServer):
    """The pull request is the branch `feature` of `repo`, against `main`."""

    daemon_threads = True

    def __init__(self, repo, git_path):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repo = repo
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.git_path = git_path
        self.clone_url = self.url + git_path
        self.may_comment = self.may_resolve = True
        self.threads, self.comments, self.requests = [], [], []
        # Files whose diff the forge finds too large to show.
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

    def comment(self, body, author=None, **place):
        if not body or len(body) > self.body_limit:
            raise Refusal(self.refusal_status, "Body is blank or too long")
        return Comment(next(self._ids), body, author or self.bot, place)

    def edit(self, comments, number, body):
        (comment,) = (comment for comment in comments if comment.id == number)
        assert comment.author == self.bot, "someone else's comment was edited"
        comment.body = self.comment(body).body

    def patches(self):
        """Each file's old path and patch."""
        diff = self.repo.git("diff", "--find-renames", "main...feature")
        pattern = (
            r"(?ms)^--- (?:a/([^\t\n]*)|/dev/null)\t?\n\+\+\+ b/(.*?)\t?\n(.*?)(?=^diff --git|\Z)"
        )
        return {
            path: (old_path or path, None if path in self.unshown else patch)
            for old_path, path, patch in re.findall(pattern, diff)
        }

    def answer(self, method, url, content):
        """The content and the headers."""
        kind, handle = self.route(method, urlsplit(url), content)
        self.requests.append(kind)
        if self.instead.get(kind):
            raise self.instead[kind].pop(0)
        result = handle()
        if self.after.get(kind):
            raise self.after[kind].pop(0)
        return result if isinstance(result, tuple) else ({} if result is None else result, {})


def basic(user, token):
    return "basic " + b64encode(f"{user}:{token}".encode()).decode()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *args):
        pass

    def do_GET(self):
        sent = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.path.startswith(f"{self.server.git_path}/"):
            return self._serve_git(sent)
        try:
            self.server.check_headers(self.headers)
            answer, headers = self.server.answer(
                self.command, self.path, json.loads(sent or "null")
            )
            status = 200
        except Refusal as refusal:
            status, answer, headers = refusal.answer
        return self._send(status, headers, json.dumps(answer).encode())

    do_POST = do_PATCH = do_PUT = do_GET

    def _serve_git(self, sent):
        """As for a private repository: exactly one header must hold the token."""
        if self.headers.get_all("Authorization") != [self.server.git_authorization]:
            return self._send(403, {}, b"")
        url = urlsplit(self.path)
        request = {
            "GIT_PROJECT_ROOT": str(self.server.repo.root / ".git"),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
            "PATH_INFO": url.path.removeprefix(self.server.git_path),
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
