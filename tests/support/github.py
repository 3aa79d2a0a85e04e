"""A GitHub of our own on loopback, for the real `gh`.

gh speaks plain HTTP to the host `github.localhost`, and the `gh` on the scratch PATH names this server as its
proxy. The shapes are those of GitHub's GraphQL schema and REST reference. A test adds what it lacks:

    github.rest["POST /repos/ana/shop/forks"] = lambda body: Answer({...}, 202)
    github.operations["PullRequestCreate"] = lambda query, variables: {...}   # the answer's `data`
"""

from __future__ import annotations

import itertools
import json
import os
import re
import shutil
import threading
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.support.markers import put
from tests.support.needs import need_programs
from tests.support.plugin import git

HOST = "github.localhost"
_numbers = itertools.count(1001)


@dataclass
class Answer:
    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def account(login):
    """An app's login ends in [bot] in the REST API, and not in this one."""
    kind = "Bot" if login and login.endswith("[bot]") else "User"
    return login and {"__typename": kind, "login": login.removesuffix("[bot]")}


def comment(body, by="ben", **fields):
    base = {"body": body, "author": account(by), "authorAssociation": "MEMBER", "minimizedReason": None}
    return {**base, "createdAt": "2026-03-02T09:00:00Z", "id": next(_numbers), **fields}


def review(body, state="COMMENTED", **fields):
    return comment(body, state=state, **fields)


def thread(*comments, path="src/cart.py", resolved=False, outdated=False):
    return {"path": path, "isResolved": resolved, "isOutdated": outdated, "comments": list(comments)}


def _page(nodes, first, after=None):
    assert 1 <= first <= 100, "GitHub refuses such a page size"
    start = int(after or 0)
    info = {"hasNextPage": start + first < len(nodes), "endCursor": str(start + first)}
    return {"totalCount": len(nodes), "pageInfo": info, "nodes": nodes[start : start + first]}


class FakeGitHub:
    def __init__(self):
        self.pulls = defaultdict(dict)  # by OWNER/NAME, then by number
        self.issues = defaultdict(list)
        self.labels = defaultdict(set)
        self.read_only = set()  # repositories where the user may open an issue, and no more
        self.requests = []  # a GraphQL operation's name, or "METHOD /path"
        self.instead = {}  # a request's position in `requests`, and the Answer that it gets
        self.headers = {"X-RateLimit-Remaining": "4999", "X-RateLimit-Reset": "0"}
        self.rest = {}
        self.operations = {
            "RecentPulls": self._recent_pulls,
            "WholePulls": self._whole_pulls,
            "NextPage": self._next_page,
            "RepositoryInfo": self._repository_info,
            "RepositoryResolveMetadataIDs": self._label_ids,
            "IssueList": self._issue_list,
            "IssueCreate": self._issue_create,
        }
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), self._handler())
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def remote(self, checkout, name="origin", repository="ana/shop"):
        git(checkout, "remote", "add", name, f"http://{HOST}/{repository}.git")

    def pull(self, *threads, reviews=(), comments=(), by="ana", repository="ana/shop", **fields):
        number = len(self.pulls[repository]) + 1
        pull = {"number": number, "title": f"Change {number}", "state": "MERGED", "author": account(by)}
        pull.update(updatedAt=f"2026-03-02T09:{number // 60:02}:{number % 60:02}Z", **fields)
        pull.update(reviewThreads=list(threads), reviews=list(reviews), comments=list(comments))
        self.pulls[repository][number] = pull
        return pull

    def _handler(self):
        answer = self._answer

        class Handler(BaseHTTPRequestHandler):
            def log_message(self, *args):
                pass

            def do_POST(self):
                given = answer(self.command, urlsplit(self.path), json.loads(self._body() or b"{}"))
                if self.headers.get("authorization") != "token dummy":
                    given = Answer({"message": "This endpoint requires you to be authenticated."}, 401)
                data = json.dumps(given.body).encode()
                self.send_response(given.status)
                for name, value in {"Content-Type": "application/json", **given.headers}.items():
                    self.send_header(name, value)
                self.send_header("Content-Length", str(len(data)))
                self.end_headers()
                self.wfile.write(data)

            def _body(self):
                if self.headers.get("transfer-encoding") != "chunked":
                    return self.rfile.read(int(self.headers.get("content-length", 0)))
                body = b""
                while size := int(self.rfile.readline(), 16):
                    body += self.rfile.read(size + 2)[:-2]
                self.rfile.readline()
                return body

            do_GET = do_PUT = do_PATCH = do_POST

        return Handler

    def _answer(self, method, url, body):
        assert url.hostname == f"api.{HOST}"
        name = f"{method} {url.path}"
        if url.path == "/graphql":
            name = re.search(r"(?:query|mutation) (\w+)", body["query"])[1]
        self.requests.append(name)
        if instead := self.instead.pop(len(self.requests) - 1, None):
            return instead
        if name in self.operations:
            return Answer(
                {"data": self.operations[name](body["query"], body.get("variables"))}, 200, self.headers
            )
        if name in self.rest:
            return self.rest[name](body)
        if labels := re.fullmatch(r"POST /repos/(.+)/labels", name):
            return self._label_create(labels[1], body["name"])
        return Answer({"message": "Not Found"}, 404)

    def _recent_pulls(self, query, variables):
        pulls = sorted(
            self.pulls[_named(variables)].values(), key=lambda pull: pull["updatedAt"], reverse=True
        )
        nodes = [{key: pull[key] for key in ("number", "updatedAt")} for pull in pulls]
        return {"repository": {"pullRequests": _page(nodes, variables["first"], variables["after"])}}

    def _whole_pulls(self, query, variables):
        asked = re.findall(r"(\w+): pullRequest\(number: (\d+)\)", query)
        return {"repository": {alias: self._pull(query, variables, int(number)) for alias, number in asked}}

    def _next_page(self, query, variables):
        return {"repository": {"pullRequest": self._pull(query, variables, variables["number"])}}

    def _pull(self, query, variables, number):
        pull = dict(self.pulls[_named(variables)][number])
        address = f"http://{HOST}/{_named(variables)}/pull/{number}"

        def linked(comments, anchor):
            return [{**each, "url": f"{address}#{anchor}{each['id']}"} for each in comments]

        in_a_thread = re.search(r"isOutdated comments\(first: (\d+)", query)
        places = {
            "reviews": linked(pull.pop("reviews"), "pullrequestreview-"),
            "comments": linked(pull.pop("comments"), "issuecomment-"),
            "reviewThreads": [
                {**each, "comments": _page(linked(each["comments"], "discussion_r"), int(in_a_thread[1]))}
                for each in pull.pop("reviewThreads")
                if in_a_thread
            ],
        }
        for place, nodes in places.items():
            if first := re.search(rf"\b{place}\(first: (\d+)", query):
                pull[place] = _page(nodes, int(first[1]), variables.get("after"))
        return pull

    def _repository_info(self, query, variables):
        name = _named(variables)
        facts = {"id": name, "name": variables["name"], "owner": {"login": variables["owner"]}}
        permission = "READ" if name in self.read_only else "WRITE"
        facts.update(hasIssuesEnabled=True, viewerPermission=permission, defaultBranchRef={"name": "main"})
        return {"repository": facts}

    def _label_create(self, repository, label):
        if repository in self.read_only:
            return Answer({"message": "Not Found"}, 404)
        if label in self.labels[repository]:
            errors = [{"resource": "Label", "code": "already_exists", "field": "name"}]
            return Answer({"message": "Validation Failed", "errors": errors}, 422)
        self.labels[repository].add(label)
        return Answer({"name": label}, 201)

    def _label_ids(self, query, variables):
        repository = "/".join(re.search(r'repository\(owner:"(.+?)",name:"(.+?)"', query).groups())
        asked = re.findall(r'(\w+): label\(name:"(.+?)"', query)
        found = {name: {"id": name, "name": name} for name in self.labels[repository]}
        return {"repository": {alias: found.get(name) for alias, name in asked}}

    def _issue_list(self, query, variables):
        issues = self.issues[f"{variables['owner']}/{variables['repo']}"][::-1]
        nodes = [{key: issue[key] for key in ("url", "body")} for issue in issues]
        page = _page(nodes, variables["limit"], variables.get("endCursor"))
        return {"repository": {"hasIssuesEnabled": True, "issues": page}}

    def _issue_create(self, query, variables):
        given = variables["input"]
        issues = self.issues[given["repositoryId"]]
        url = f"http://{HOST}/{given['repositoryId']}/issues/{len(issues) + 1}"
        issues.append({**given, "url": url})
        return {"createIssue": {"issue": {"url": url}}}


def _named(variables):
    return f"{variables['owner']}/{variables['name']}"


@contextmanager
def serving(home):
    """The server. Its `programs` is a folder for PATH, with only git and a `gh` that is logged in to it."""
    need_programs("gh")
    server = FakeGitHub()
    server.programs = home / "gh-path"
    server.login = put(home / ".config/gh/hosts.yml", f"{HOST}:\n    user: ana\n    oauth_token: dummy\n")
    proxies = f"HTTP_PROXY={server.url} HTTPS_PROXY={server.url} NO_PROXY= no_proxy="
    put(server.programs / "gh", f'#!/bin/sh\n{proxies} exec {shutil.which("gh")} "$@"\n').chmod(0o755)
    os.symlink(shutil.which("git"), server.programs / "git")
    try:
        yield server
    finally:
        server.close()
