"""Reads the body of a webhook, ours or GitHub's, as a delivery."""

import hashlib
from datetime import datetime, tzinfo
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import unquote_to_bytes

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.alerts import Severity, Signal
from dawnpost.core.errors import BadInput
from dawnpost.core.facts import Tile, TileState
from dawnpost.core.github import Issue
from dawnpost.core.text import decode_text
from dawnpost.core.tickets import LINE_LIMIT, TEXT_LIMIT, Priority
from dawnpost.core.time import usable
from dawnpost.desk.integrations.webhooks import Delivery
from dawnpost.desk.tickets.tickets import Draft
from dawnpost.plugins.github.shapes import SentIssue, SentPull

T = TypeVar("T")
Filled = Annotated[str, Meta(pattern=r"\S")]

_EVENTS = ("issues", "pull_request", "pull_request_review", "workflow_run", "deployment_status", "page_build")
_UNSAID = {"number": 0, "html_url": "", **dict.fromkeys(("created_at", "updated_at"), "1970-01-01T00:00:00Z")}
"""What a relay may leave out of an issue."""
_STATES: dict[str, TileState] = {
    **dict.fromkeys(("success", "built"), "ok"),
    **dict.fromkeys(("failure", "error", "errored", "timed_out", "startup_failure"), "failing"),
    **dict.fromkeys(("queued", "requested", "waiting", "pending", "in_progress", "building"), "pending"),
    "action_required": "warning",
}
"""GitHub's words. Any other, such as `cancelled`, is not a pass."""


class _Tile(Struct, forbid_unknown_fields=True):
    title: Filled
    state: TileState
    text: str = ""
    url: str = ""
    at: datetime | None = None


class _Ticket(Struct, forbid_unknown_fields=True):
    title: Filled
    details: Annotated[str, Meta(max_length=TEXT_LIMIT)] = ""
    due: Annotated[str, Meta(max_length=LINE_LIMIT)] | UnsetType = UNSET
    priority: Priority | UnsetType = UNSET
    labels: list[str] | UnsetType = UNSET
    criteria: list[str] | UnsetType = UNSET


class _Alert(Struct, forbid_unknown_fields=True):
    title: str = ""
    key: str | int = ""
    status: Literal["firing", "resolved"] = "firing"
    severity: Severity = "warning"
    text: str = ""
    url: str = ""


class _NativeBody(Struct, forbid_unknown_fields=True):
    id: Filled | int | None = None
    alert: _Alert | None = None
    tile: _Tile | None = None
    ticket: _Ticket | None = None


class _Named(Struct):
    name: str = ""


class _Repository(Struct):
    full_name: str = ""
    default_branch: str = ""


class _Run(Struct):
    status: str
    name: str | None = None
    conclusion: str | None = None
    head_branch: str | None = None
    head_repository: _Repository | None = None
    html_url: str = ""
    updated_at: datetime | None = None


class _Deployment(Struct):
    state: str
    environment: str = ""
    description: str | None = None
    environment_url: str | None = None
    log_url: str | None = None
    target_url: str | None = None
    updated_at: datetime | None = None


class _Failure(Struct):
    message: str | None = None


class _Build(Struct):
    status: str
    error: _Failure | None = None
    updated_at: datetime | None = None


class _GitHubs(Struct):
    action: str = ""
    repository: _Repository | None = None
    issue: dict[str, Any] | None = None
    pull_request: SentPull | None = None
    label: _Named | None = None
    workflow: _Named | None = None
    workflow_run: _Run | None = None
    deployment_status: _Deployment | None = None
    build: _Build | None = None


def decode(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(decode_text(body), type=kind)
    except (msgspec.DecodeError, RecursionError, UnicodeError) as error:
        raise BadInput("listener.bad_body", detail=markup.shorten(str(error), 200)) from None


def _moment(at: datetime | None, zone: tzinfo) -> datetime | None:
    return at and usable(at).replace(tzinfo=at.tzinfo or zone)


def parse_own(body: bytes, zone: tzinfo) -> Delivery:
    """Read a webhook body in dawnpost's format. Its id is in the body, so that the signature covers it."""
    sent = decode(body, _NativeBody)
    tile, ticket = sent.tile, sent.ticket
    if not (tile or ticket or sent.alert):
        raise BadInput("listener.nothing_sent")
    if sent.id is None and (tile or not sent.alert):
        raise BadInput("listener.no_id")
    return Delivery(
        keys=() if sent.id is None else (str(sent.id),),
        signals=(_signal(sent.alert),) if sent.alert else (),
        tile=Tile(title=tile.title, state=tile.state, text=tile.text, url=tile.url) if tile else None,
        at=_moment(tile.at, zone) if tile else None,
        ticket=Draft(**msgspec.structs.asdict(ticket)) if ticket else None,
    )


def _signal(alert: _Alert) -> Signal:
    key, firing = str(alert.key).strip() or alert.title.strip(), alert.status == "firing"
    if not (alert.title.strip() if firing else key):
        raise BadInput("listener.no_title")
    return Signal(key=key, firing=firing, title=alert.title, text=alert.text, url=alert.url, severity=alert.severity)


def parse_github(body: bytes, event: str, delivery_id: str, issue_label: str, zone: tzinfo) -> Delivery:
    """Read a webhook body from GitHub.

    GitHub does not sign its delivery id, so the same body under another id is a repeat too.
    """
    keys = (f"body:{hashlib.sha256(body).hexdigest()}", *([f"id:{delivery_id}"] if delivery_id else []))
    if event not in _EVENTS:
        return Delivery(keys=keys)
    if body.startswith(b"payload="):  # A form is what GitHub sends unless it is told otherwise.
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    sent = decode(body, _GitHubs)
    repository = sent.repository or _Repository()
    changed = Delivery(keys=keys, repository=repository.full_name)

    def result(name: str, word: str, at: datetime | None, text: str | None = None, url: str | None = None) -> Delivery:
        state = _STATES.get(word, "unknown")
        tile = Tile(title=f"{name} {repository.full_name}", state=state, text=text or word, url=url or "")
        return replace(changed, tile=tile, at=_moment(at, zone))

    if event == "issues" and sent.issue:
        return replace(changed, item=_issue(sent.issue, sent.action), wanted=_is_wanted(sent, issue_label))
    if event == "pull_request" and sent.pull_request and sent.pull_request.merged_at:
        return replace(changed, item=sent.pull_request.fact())
    if event == "workflow_run" and (run := sent.workflow_run) and _is_of_default_branch(run, repository):
        name = (sent.workflow and sent.workflow.name) or run.name or "CI"  # A run's own name may be empty.
        return result(name, run.conclusion or run.status, run.updated_at, url=run.html_url)
    # `inactive` is said of the deployment that a newer one replaced.
    if event == "deployment_status" and (status := sent.deployment_status) and status.state != "inactive":
        url = status.environment_url or status.log_url or status.target_url
        return result(status.environment, status.state, status.updated_at, status.description, url)
    if event == "page_build" and (build := sent.build):
        return result("Pages", build.status, build.updated_at, build.error.message if build.error else None)
    return changed


def _issue(sent: dict[str, Any], action: str) -> Issue:
    state = {"state": "closed" if action == "closed" else "open"}
    return decode(msgspec.json.encode(_UNSAID | state | sent), SentIssue).fact()


def _is_wanted(sent: _GitHubs, label: str) -> bool:
    if not label:
        return sent.action == "opened"
    return sent.action == "labeled" and sent.label is not None and sent.label.name.casefold() == label.casefold()


def _is_of_default_branch(run: _Run, repository: _Repository) -> bool:
    """Whether a workflow ran on the repository's own default branch.

    A fork's pull request may come from a branch of the same name.
    """
    own = (run.head_repository or repository).full_name == repository.full_name
    return own and run.head_branch == repository.default_branch
