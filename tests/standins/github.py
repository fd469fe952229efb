"""One repository on GitHub's REST API, with its paging, ETags and filters, and its records' own field names."""

import hashlib
import json
from urllib.parse import urlencode

from tests.standins.site import Answer


def _time(moment):
    return f"{moment:%Y-%m-%dT%H:%M:%S%z}"


def _users(logins):
    return [{"login": login} for login in logins]


class GitHub:
    """`hub = GitHub(site)`; `hub.settings()` is its source. The token is `login`'s."""

    def __init__(self, site, name="acme/api", login="dana"):
        self.site, self.name, self.root = site, name, f"/repos/{name}"
        self.pulls, self.issues, self.reviews, self.runs, self.elsewhere = {}, {}, {}, [], []
        self._serve("/user", lambda visit: {"login": login})
        self._serve("/search/issues", lambda visit: {"items": self.elsewhere * ("is:pr" in visit.query["q"])})
        self._serve(f"{self.root}/pulls", lambda visit: self._listed(self.pulls, visit))
        self._serve(f"{self.root}/issues", self._issues)
        self._serve(f"{self.root}/actions/runs", self._runs)

    def settings(self, more=""):
        return (
            f'[[sources]]\nname = "github"\nkind = "github"\napi_url = "{self.site.url}"\ntoken = "github-token"\n'
            f'repositories = ["{self.name}"]\n{more}\n'
        )

    def pull(self, number, title, author, at, reviewers=(), base="main", **more):
        self.pulls[number] = self._item(number, title, author, at, "pull") | {
            "draft": False,
            "requested_reviewers": _users(reviewers),
            "requested_teams": [],
            "head": {"ref": f"work-{number}", "sha": f"{number:040x}", "repo": None},
            "base": {"ref": base, "sha": "0" * 40, "repo": {"default_branch": "main"}},
            "merged_at": None,
            "merge_commit_sha": "f" * 40,
            **more,
        }
        self._serve(f"{self.root}/pulls/{number}/reviews", lambda visit: self.reviews.get(number, []))
        return self.pulls[number]

    def review(self, number, login, state, at):
        self.reviews.setdefault(number, []).append({"user": {"login": login}, "state": state})
        asked = [user for user in self.pulls[number]["requested_reviewers"] if user["login"] != login]
        self.pulls[number] |= {"requested_reviewers": asked, "updated_at": _time(at)}

    def team(self, slug, logins):
        self._serve(f"/orgs/{self.name.partition('/')[0]}/teams/{slug}/members", lambda visit: _users(logins))

    def run(self, number, conclusion, name="tests"):
        status, head = "completed" if conclusion else "in_progress", self.pulls[number]["head"]["sha"]
        run = {"id": len(self.runs) + 1, "name": name, "head_sha": head, "event": "pull_request"}
        self.runs.insert(0, run | {"status": status, "conclusion": conclusion})

    def merge(self, number, at, commit="a" * 40):
        times = dict.fromkeys(("merged_at", "closed_at", "updated_at"), _time(at))
        self.pulls[number] |= times | {"state": "closed", "merge_commit_sha": commit}
        return self.pulls[number]

    def issue(self, number, title, author, at, assignees=(), labels=(), **more):
        self.issues[number] = self._item(number, title, author, at, "issues") | more
        return self.edit(number, at, assignees, labels)

    def edit(self, number, at, assignees=(), labels=()):
        named = [{"name": label} for label in labels]
        self.issues[number] |= {"assignees": _users(assignees), "labels": named, "updated_at": _time(at)}
        return self.issues[number]

    def close(self, number, at, reason="completed"):
        times = dict.fromkeys(("closed_at", "updated_at"), _time(at))
        self.issues[number] |= times | {"state": "closed", "state_reason": reason}
        return self.issues[number]

    def reopen(self, number, at):
        self.issues[number] |= {"state": "open", "state_reason": "reopened", "closed_at": None, "updated_at": _time(at)}
        return self.issues[number]

    def _item(self, number, title, author, at, kind):
        return {
            "id": 1000 + number,
            "number": number,
            "title": title,
            "body": None,
            "html_url": f"https://github.com/{self.name}/{kind}/{number}",
            "state": "open",
            "user": {"login": author},
            "assignees": [],
            "labels": [],
            "created_at": _time(at),
            "updated_at": _time(at),
            "closed_at": None,
        }

    def _listed(self, items, visit):
        wanted = [each for each in items.values() if visit.query.get("state", "open") in ("all", each["state"])]
        return sorted(wanted, key=lambda each: each["updated_at"], reverse=True)

    def _issues(self, visit):
        pulls = {number: each | {"pull_request": {"url": ""}} for number, each in self.pulls.items()}
        return [
            each
            for each in self._listed(self.issues | pulls, visit)
            if (each["assignees"] or "assignee" not in visit.query)
            and ("labels" not in visit.query or {"name": visit.query["labels"]} in each["labels"])
        ]

    def _runs(self, visit):
        head = visit.query.get("head_sha")
        return {"workflow_runs": [run for run in self.runs if head in (None, run["head_sha"])]}

    def _serve(self, path, make):
        def answer(visit):
            body, headers = make(visit), {}
            if isinstance(body, list):
                size, page = int(visit.query.get("per_page", 30)), int(visit.query.get("page", 1))
                if len(body) > size * page:
                    following = urlencode(visit.query | {"page": page + 1})
                    headers["Link"] = f'<{self.site.url}{path}?{following}>; rel="next"'
                body = body[size * (page - 1) : size * page]
            return Answer(body, headers=headers, etag=f'W/"{hashlib.sha256(json.dumps(body).encode()).hexdigest()}"')

        self.site.serve(path, answer)
