"""A loopback GitLab with one merge request, which enforces the documented rules."""

import re
from hashlib import sha1
from urllib.parse import parse_qs

from tests.forges.stand_in import NUMBER, REPOSITORY, TOKEN, Refusal, StandIn, basic

JOB_TOKEN = "job-token"
# Guest is 10, Reporter 20, Developer 30 and Maintainer 40. The last account is no member.
ROLES = {"author": 30, "maintainer": 40, "outsider": 20, "stranger": None}
_IDS = {name: number for number, name in enumerate(ROLES, 1)}
_PROJECT = f"/api/v4/projects/{REPOSITORY.replace('/', '%2F')}/"
_NO_SCOPE = {"error": "insufficient_scope"}
_BAD_LINE = '400 Bad request - Note {:line_code=>["must be a valid line code"]}'


class Lab(StandIn):
    name = f"{REPOSITORY}!{NUMBER}"
    bot = "project_1_bot"
    token_variable = "GITLAB_TOKEN"
    repository_variable = "CI_PROJECT_PATH"
    body_limit = 1_000_000
    refusal_status = 400
    git_authorization = basic("gitlab-ci-token", JOB_TOKEN)

    def __init__(self, repo):
        super().__init__(repo, f"/{REPOSITORY}.git")
        self.env = {
            "GITLAB_CI": "true",
            "CI_API_V4_URL": f"{self.url}/api/v4",
            "CI_PROJECT_PATH": REPOSITORY,
        }
        self.quick_actions = []

    @property
    def version(self):
        return {
            "base": self.repo.git("merge-base", "main", "feature"),
            "start": self.repo.git("rev-parse", "main"),
            "head": self.head,
        }

    def check_headers(self, headers):
        if headers["Authorization"] != f"Bearer {TOKEN}":
            raise Refusal(401, "401 Unauthorized")

    def route(self, method, url, content):
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        if method != "GET" and not self.may_comment:
            raise Refusal(403, _NO_SCOPE)
        match method, url.path.removeprefix(_PROJECT).split("/"):
            case "GET", ["", "api", "v4", "user"]:
                return "query", lambda: _user(self.bot)
            case "GET", ["", "api", "v4", "users"]:
                return "query", lambda: [_user(name) for name in ROLES if name == query["username"]]
            case "GET", ["members", "all", number] if role := [*ROLES.values()][int(number) - 1]:
                return "query", lambda: {"access_level": role}
            case _, ["merge_requests", "7", *rest]:
                return self._route_within(method, rest, query, content)
        raise Refusal(404, "404 Not found")

    def _route_within(self, method, path, query, content):
        match method, path:
            case "GET", []:
                return "query", lambda: {"author": _user("author")}
            case "GET", ["versions"]:
                latest = {f"{end}_commit_sha": oid for end, oid in self.version.items()}
                return "query", lambda: [latest, dict.fromkeys(latest, "1" * 40)]
            case "GET", ["diffs"]:
                return "files", lambda: _page(self._diffs(), query)
            case "GET", ["discussions"]:
                return "query", lambda: _page([*map(_discussion, self._everything)], query)
            case "POST", ["discussions"]:
                return "thread", lambda: self._discuss(**content)
            case "POST", ["notes"]:
                return "comment", lambda: self.comments.append(self._note(**content))
            case "PUT", ["notes", number]:
                return "edit", lambda: self._edit(int(number), **content)
            case "PUT", ["discussions", name, "notes", number] if name == f"d{number}":
                return "edit", lambda: self._edit(int(number), **content)
            case "PUT", ["discussions", name]:
                return "resolve", lambda: self._resolve(name, **content)
        raise Refusal(404, "404 Not found")

    @property
    def _everything(self):
        return sorted([*self.threads, *self.comments], key=lambda comment: comment.id)

    def _note(self, body, **place):
        """Stricter than GitLab, which tries to pass over code blocks."""
        self.quick_actions += re.findall(r"(?m)^/\w+", body.replace("\r", ""))
        return self.comment(body.rstrip(), **place)

    def _edit(self, number, body):
        self.edit(self._everything, number, self._note(body).body)

    def _resolve(self, name, resolved):
        if not self.may_resolve:
            raise Refusal(403, "403 Forbidden")
        (thread,) = (thread for thread in self.threads if f"d{thread.id}" == name)
        thread.resolved = resolved

    def _diffs(self):
        return [
            {"old_path": old_path, "new_path": path, "diff": patch or ""}
            for path, (old_path, patch) in self.patches().items()
        ]

    def _discuss(self, body, position):
        path, line = position["new_path"], position["new_line"]
        old_path, patch = self.patches().get(path, (None, None))
        lines = dict(_lines(patch or ""))
        wanted = {f"{end}_sha": oid for end, oid in self.version.items()}
        wanted |= {"position_type": "text", "old_path": old_path}
        code = lines.get((position.get("old_line"), line))
        if not code or not position.items() >= wanted.items():
            raise Refusal(400, _BAD_LINE)
        for end in position.get("line_range", {}).values():
            code = lines.get((end.get("old_line"), end["new_line"]))
            kind = "old" if "old_line" in end else "new"
            if (end["line_code"], end["type"]) != (
                f"{sha1(path.encode()).hexdigest()}_{code}",
                kind,
            ):
                raise Refusal(400, _BAD_LINE)
        for reach in re.findall(r"(?m)^`+suggestion:-(\d+)\+0$", body):
            assert int(reach) <= 100, "GitLab would replace other lines than those that are meant"
        start = position.get("line_range", {}).get("start", position)["new_line"]
        self.threads.append(self._note(body, path=path, line=line, start_line=start, **position))


def _lines(patch):
    """The old and new number by which each line is addressed, with the end of its line code."""
    for old, new, rows in re.findall(r"(?ms)^@@ -(\d+)\S* \+(\d+).*?\n(.*?)(?=^@@|\Z)", patch):
        signs = [row[0] for row in rows.split("\n") if row[:1] in ("+", "-", " ")]
        for index, sign in enumerate(signs):
            before = int(old) + index - signs[:index].count("+")
            after = int(new) + index - signs[:index].count("-")
            yield (
                (None if sign == "+" else before, None if sign == "-" else after),
                f"{before}_{after}",
            )


def _user(name):
    return name and {"id": _IDS.get(name, 99), "username": name}


def _discussion(comment):
    kind = "DiffNote" if comment.place else "DiscussionNote" if comment.replies else None
    notes = [
        {"id": comment.id + n * 2**20, "type": kind, "author": _user(name), "body": body}
        | ({"resolved": comment.resolved} if kind else {})
        for n, (name, body) in enumerate([(comment.author, comment.body), *comment.replies])
    ]
    return {"id": f"d{comment.id}", "individual_note": not kind, "notes": notes}


def _page(items, query):
    size, page = min(100, int(query.get("per_page", 20))), int(query.get("page", 1))
    link = f'<?page={page + 1}>; rel="next"' if page * size < len(items) else '<?>; rel="first"'
    return items[(page - 1) * size : page * size], {"Link": link}
