"""A blog to publish a post on: a real checkout and remote, and loopback servers for GitHub and the site."""

import base64
import os
import subprocess
from datetime import datetime

from tests.standins.site import Answer
from tests.support.desks import entry

POST = "posts/day-3.html"
API = "/api/repos/me/blog"
CHECKS = [f"built path={POST}", "pushed", "ci", f"live path={POST}"]
_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


class Blog:
    def __init__(self, folder, site):
        self.site, self.checkout, self.remote = site, folder / "blog", folder / "remote.git"
        self.runs, self.workflows, self.made = [], [], {}
        self.checkout.mkdir()
        self.git("init", "--bare", "--initial-branch=main", self.remote)
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", self.remote)
        self.first = self.commit("index.html", "Home")
        self.push()
        site.serve(f"{API}/actions/runs", self._runs)
        site.serve(f"{API}/actions/workflows", lambda visit: Answer({"workflows": self.workflows}))

    def git(self, *args, **variables):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *args]
        environment = {"PATH": os.environ["PATH"], **_ISOLATED, **variables}
        done = subprocess.run(command, cwd=self.checkout, env=environment, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, name=POST, text="<h1>Day 3</h1>", at="2026-12-01T00:00:00Z"):
        (self.checkout / name).parent.mkdir(exist_ok=True)
        (self.checkout / name).write_text(text)
        self.git("add", name)
        self.git("commit", "-m", name, GIT_COMMITTER_DATE=at)
        commit = self.git("rev-parse", "HEAD")
        self.made[commit] = at
        return commit

    def push(self):
        self.git("push", "origin", "main")

    def ci(self, commit, conclusion=None, name="Deploy", **fields):
        """A new run, which is still going unless it has a conclusion."""
        status = "completed" if conclusion else "in_progress"
        run = {"id": len(self.runs) + 1, "head_sha": commit, "name": name, "status": status, "conclusion": conclusion}
        self.runs.insert(0, run | {"head_commit": {"id": commit, "timestamp": self.made.get(commit)}} | fields)

    def workflow(self, name, text, **fields):
        """Puts a workflow's file on the default branch, and gives its id."""
        number, path = len(self.workflows) + 1, f".github/workflows/{name.lower()}.yml"
        self.workflows.append({"id": number, "name": name, "path": path, "state": "active"} | fields)
        content = base64.encodebytes(text.encode()).decode()
        self.site.serve(f"{API}/contents/{path}", Answer({"type": "file", "encoding": "base64", "content": content}))

        def runs(visit):
            first, last = map(datetime.fromisoformat, visit.query["created"].split(".."))
            own = [run for run in self.runs if (run["workflow_id"], run["event"]) == (number, visit.query["event"])]
            return Answer(
                {"workflow_runs": [run for run in own if first <= datetime.fromisoformat(run["created_at"]) <= last]}
            )

        self.site.serve(f"{API}/actions/workflows/{number}/runs", runs)
        return number

    def deploy(self):
        self.site.serve(f"/{POST}", Answer((self.checkout / POST).read_text()))

    def _runs(self, visit):
        return Answer({"workflow_runs": [run for run in self.runs if run["head_sha"] == visit.query["head_sha"]]})

    def tables(self, **ci):
        return (
            entry("checks", "built", "file", path=f"{self.checkout}/{{path}}", contains="Day 3")
            + entry("checks", "pushed", "git", path=self.checkout)
            + entry("checks", "branch", "git", path=self.checkout, branch="{branch}")
            + entry("checks", "ci", "github_ci", repo="me/blog", api_url=f"{self.site.url}/api", **ci)
            + entry("checks", "live", "http", url=self.site.url + "/{path}", contains="Day 3")
        )
