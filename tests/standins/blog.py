"""A blog to publish a post on: a real checkout and remote, and loopback servers for GitHub and the site."""

import os
import subprocess

from tests.standins.site import Answer
from tests.support.desks import entry

POST = "posts/day-3.html"
CHECKS = [f"built path={POST}", "pushed", "ci", f"live path={POST}"]
_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


class Blog:
    def __init__(self, folder, site):
        self.site, self.checkout, self.remote = site, folder / "blog", folder / "remote.git"
        self.runs = []
        self.checkout.mkdir()
        self.git("init", "--bare", "--initial-branch=main", self.remote)
        self.git("init", "--initial-branch=main")
        self.git("remote", "add", "origin", self.remote)
        self.first = self.commit("index.html", "Home")
        self.push()
        site.serve("/api/repos/me/blog/actions/runs", self._runs)

    def git(self, *args):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *args]
        environment = {"PATH": os.environ["PATH"], **_ISOLATED}
        done = subprocess.run(command, cwd=self.checkout, env=environment, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, name=POST, text="<h1>Day 3</h1>"):
        (self.checkout / name).parent.mkdir(exist_ok=True)
        (self.checkout / name).write_text(text)
        self.git("add", name)
        self.git("commit", "-m", name)
        return self.git("rev-parse", "HEAD")

    def push(self):
        self.git("push", "origin", "main")

    def ci(self, commit, conclusion=None, name="Deploy", **fields):
        """A new run, which is still going unless it has a conclusion."""
        status = "completed" if conclusion else "in_progress"
        run = {"id": len(self.runs) + 1, "head_sha": commit, "name": name, "status": status, "conclusion": conclusion}
        self.runs.insert(0, run | fields)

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
