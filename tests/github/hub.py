"""A loopback GitHub with one pull request, which enforces the documented rules."""

import re
from urllib.parse import parse_qs

from tests.forges.stand_in import NUMBER, REPOSITORY, TOKEN, Refusal, StandIn, basic

BOT = "github-actions[bot]"
PERMISSIONS = {"author": "write", "maintainer": "admin", "outsider": "read"}
DENIED = "Resource not accessible by integration"


class Hub(StandIn):
    name = f"{REPOSITORY}#{NUMBER}"
    bot = BOT
    token_variable = "GITHUB_TOKEN"
    repository_variable = "GITHUB_REPOSITORY"
    body_limit = 65_536
    refusal_status = 422
    git_authorization = basic("x-access-token", TOKEN)

    def __init__(self, repo):
        super().__init__(repo, f"/{REPOSITORY}")
        self.env = {
            "GITHUB_SERVER_URL": self.url,
            "GITHUB_API_URL": f"{self.url}/api/v3",
            "GITHUB_GRAPHQL_URL": f"{self.url}/elsewhere/graphql",
            "GITHUB_REPOSITORY": REPOSITORY,
        }
        self.reviews = []

    def check_headers(self, headers):
        if not headers["User-Agent"]:
            raise Refusal(403, "Request forbidden by administrative rules")
        if headers["Authorization"] != f"Bearer {TOKEN}":
            raise Refusal(401, "Bad credentials")

    def route(self, method, url, content):
        if method != "GET" and "/repos/" in url.path and not self.may_comment:
            raise Refusal(403, DENIED)
        match method, url.path.removeprefix(f"/api/v3/repos/{REPOSITORY}/").split("/"):
            case "POST", ["", "elsewhere", "graphql"] if content["query"].startswith("mutation"):
                return "resolve", lambda: self._mutate(**content)
            case "POST", ["", "elsewhere", "graphql"]:
                return "query", lambda: self._query(**content)
            case "GET", ["pulls", "7", "files"]:
                return "files", lambda: self._files(parse_qs(url.query))
            case "GET", ["collaborators", login, "permission"] if login in PERMISSIONS:
                return "query", lambda: {"permission": PERMISSIONS[login]}
            case "POST", ["pulls", "7", "reviews"]:
                return "thread", lambda: self._review(**content)
            case "POST", ["issues", "7", "comments"]:
                return "comment", lambda: self.comments.append(self.comment(content["body"]))
            case "PATCH", [("issues" | "pulls") as family, "comments", number]:
                comments = self.comments if family == "issues" else self.threads
                return "edit", lambda: self.edit(comments, int(number), **content)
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
        name, nodes = "comments", [_node(comment) for comment in self.comments]
        if "reviewThreads" in query:
            name = "reviewThreads"
            nodes = [_thread_node(thread) for thread in self.threads]
        start = int(variables["after"] or 0)
        end = start + variables["first"]
        info = {"hasNextPage": end < len(nodes), "endCursor": str(end)}
        return {name: {"nodes": nodes[start:end], "pageInfo": info}}

    def _mutate(self, query, variables):
        if not self.may_resolve:
            raise _graphql_error("FORBIDDEN", DENIED)
        (thread,) = (thread for thread in self.threads if f"T{thread.id}" == variables["id"])
        name = re.search(r"(un)?resolveReviewThread", query)
        thread.resolved = not name[1]
        return {"data": {name[0]: {"thread": {"id": variables["id"]}}}}

    def _files(self, query):
        size, page = min(100, int(query["per_page"][0])), int(query["page"][0])
        files = [
            {"filename": path} | ({"patch": patch} if patch else {})
            for path, (_, patch) in self.patches().items()
        ]
        return files[(page - 1) * size : page * size]

    def _review(self, commit_id, event, body, comments):
        if event != "COMMENT" or not body or commit_id != self.head:
            raise Refusal(422, "Unprocessable Entity")
        patches = {path: patch for path, (_, patch) in self.patches().items()}
        for comment in comments:
            _check_place(comment, patches.get(comment["path"]) or "")
        self.threads += [self.comment(**comment) for comment in comments]
        self.reviews.append(body)


def _node(comment):
    own = comment.author == BOT
    return {"fullDatabaseId": str(comment.id), "body": comment.body, "viewerDidAuthor": own}


def _thread_node(thread):
    said = [(thread.author, thread.body), *thread.replies]
    answers = [{"author": login and {"login": login}, "body": body} for login, body in said]
    return {
        "id": f"T{thread.id}",
        "isResolved": thread.resolved,
        "comments": {"nodes": [_node(thread)]},
        "answers": {"nodes": answers[-50:]},
    }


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
