"""Draws the message of one alert, and that of a storm."""

from msgspec.structs import replace

from dawnpost.core.alerts import Alert, Called, Status
from dawnpost.core.documents import Button, Document, Row, Section, Tone, controls
from dawnpost.core.people import DESK
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.state import alert_posts
from dawnpost.state.alert_posts import Post
from dawnpost.state.sql import Sql
from dawnpost.templates.texts import Texts

SHOWN_OF_A_STORM = 5

Handle = tuple[str, int]
"""What a button acts on: ("one", an alert's id) or ("post", a message's)."""

_TONES: dict[Status, Tone] = {"firing": "bad", "acknowledged": "warning", "resolved": "good"}


async def of_post(desk: Desk, sql: Sql, post: Post) -> Document:
    """Draws a message of alerts: a DM in its reader's language and zone, and any other in the desk's."""
    is_dm = post.audience != DESK and not post.channel
    desk = await people.desk_for(desk.common, post.audience) if is_dm else desk.common
    t, first = desk.texts, await alert_posts.alerts_of(sql, post, SHOWN_OF_A_STORM)
    if not first:
        return Document.saying(t("alerts.gone"))
    if len(first) == 1:
        document = of_alert(desk, first[0], ("post", post.id))
    else:
        document = _of_storm(t, post, first, await alert_posts.tally(sql, post))
    called, (*body, buttons) = post.called, document.sections
    if not any(each.status == "firing" for each in first):
        return document
    return replace(
        document,
        sections=[*body, Section(None, _addressed(t, called)), buttons],
        pings=(*called.users, *called.roles),
        line=t("alerts.push", called=called, words=document.line),
    )


def _addressed(t: Texts, called: Called) -> list[Row]:
    rows = [Row(t("alerts.escalated"))] if called.escalated else []
    if called.users or called.roles:
        why = t("alerts.stand_in", why=called.why) if called.why else None
        # An escalation names people only when it could not be a DM.
        note = t("discord.dm_closed") if called.escalated else why
        rows.append(Row(t("alerts.called", called=called), note=note))
    return rows


def of_alert(desk: Desk, alert: Alert, handle: Handle) -> Document:
    t = desk.texts
    rows = [Row(t("common.verbatim", text=alert.text))] if alert.text else []
    rows.append(Row(t(f"alerts.standing.{alert.status}", alert=alert), note=t("alerts.facts", alert=alert)))
    if alert.is_silenced(desk.now()):
        ending = Button(t.plain("alerts.do.unsilence"), "alert.silence", (*handle, 0))
        rows.append(Row(t("alerts.silenced", alert=alert), (ending,)))
    if alert.status == "firing" and len(alert.reached) > 1:
        rows.append(Row(t("alerts.passed_on", count=len(alert.reached) - 1), quiet=True))
    buttons = _answers(t, alert.status, handle)
    if alert.ticket:
        buttons.append(Button(t.plain("alerts.do.open_ticket", id=alert.ticket), "ticket", (alert.ticket,)))
    elif alert.is_open:
        buttons.append(Button(t.plain("alerts.do.ticket"), "alert.ticket", handle))
    if alert.failing_job:
        buttons.append(Button(t.plain("jobs.do.history"), "job", (alert.failing_job,)))
    sections = [Section(None, rows), controls(buttons[:2], buttons[2:])]
    return Document(t("alerts.title", alert=alert), sections, _TONES[alert.status], line=t("alerts.gist", alert=alert))


def _of_storm(t: Texts, post: Post, first: list[Alert], tally: dict[Status, int]) -> Document:
    total, worst = sum(tally.values()), first[0].status
    rows = [Row(t("alerts.tally", tally=tally)), *(Row(t("alerts.row", alert=each)) for each in first)]
    if total > len(first):
        rows.append(Row(t("common.more", count=total - len(first)), quiet=True))
    buttons = [*_answers(t, worst, ("post", post.id), "_all"), Button(t.plain("alerts.do.list"), "alerts")]
    title = t("alerts.storm", count=total, worst=first[0])
    line = t.series([title, *(t("common.verbatim", text=each.title) for each in first[:2])])
    return Document(title, [Section(None, rows), controls(buttons[:2], buttons[2:])], _TONES[worst], line=line)


def _answers(t: Texts, status: Status, handle: Handle, suffix: str = "") -> list[Button]:
    if status == "resolved":
        return []
    acknowledge = Button(t.plain(f"alerts.do.ack{suffix}"), "alert.ack", handle, "primary")
    others = [Button(t.plain(f"alerts.do.{verb}{suffix}"), f"alert.{verb}", handle) for verb in ("resolve", "silence")]
    return [acknowledge, *others] if status == "firing" else others
