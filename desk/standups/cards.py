"""One person's stand-up as they are shown it: the facts, their own words, and the form for those."""

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core import markup
from dawnpost.core.documents import Button, Document, Field, Form, Row, Section, controls
from dawnpost.core.people import DESK
from dawnpost.core.settings import Job
from dawnpost.core.standups import FACT_KINDS, TEXT_LIMIT, Standup, Turn
from dawnpost.desk.desk import Desk
from dawnpost.desk.github import work
from dawnpost.desk.sources import sources
from dawnpost.desk.standups import facts, summary, team
from dawnpost.state import live_messages, standups
from dawnpost.state.sql import Sql
from dawnpost.templates.texts import Texts

_FIELDS = {"done": ("closed", "merged", "noted"), "next": ("started",), "blockers": ("blocked",)}
"""Each field of the form, with the kinds of fact that it need not repeat."""


async def filled(desk: Desk, sql: Sql, job: Job | None, standup: Standup, turn: Turn) -> Turn:
    """The turn with the facts that were sent with it, or that would be sent now."""
    if turn.answered_at:
        return (await facts.still_shared(sql, [turn]))[0]
    return replace(turn, facts=await facts.gather(sql, job, standup, await team.participant(desk, job, turn.user)))


async def draw(
    desk: Desk, sql: Sql, job: Job | None, standup: Standup, turn: Turn, *, public: bool = False
) -> Document:
    """A person's card. A `public` one is for the channel: it pings them, and shrinks to a line once answered."""
    t = (await team.participant(desk, job, turn.user)).desk.texts
    if not turn.answered_at and await standups.is_overtaken(sql, standup, turn.user):
        return Document.saying(t("standups.card.passed", day=standup.day))
    edit = Button(t.plain("standups.do.edit"), "standup.write", (turn.id,))
    if turn.answered_at and public:
        return Document.saying(t("standups.card.answered", user=turn.user), edit)
    turn = await filled(desk, sql, job, standup, turn)
    lines = summary.fact_lines(t, turn.facts)
    channel = None if standup.by_dm else standup.channel or desk.settings.discord.channel
    if turn.answered_at:
        buttons, foot = [edit], t("standups.card.sent", channel=channel)
    else:
        send = Button(t.plain("standups.do.send"), "standup.send", (turn.id,), "primary" if lines else "plain")
        write = Button(t.plain("standups.do.write"), "standup.write", (turn.id,), "plain" if lines else "primary")
        buttons, foot = [send, write], t("standups.card.goes_to", channel=channel)
    sections = [
        Section(None, [Row(t("standups.card.here", user=turn.user))] if public else []),
        Section(t("standups.card.known"), [Row(line) for line in lines] or [Row(t("standups.card.nothing"))]),
        Section(None, [] if turn.answered_at else await _gaps(desk, t)),
        Section(t("standups.card.words"), [Row(line) for line in summary.said_lines(t, turn.said)]),
        Section(None, [Row(foot, quiet=True)]),
        controls(buttons),
    ]
    counts = {kind: sum(fact.kind == kind for fact in turn.facts) for kind in FACT_KINDS}
    return Document(
        t("standups.title", standup=standup),
        sections,
        "good" if turn.answered_at else "plain",
        pings=(turn.user,) if public else (),
        line=t("standups.card.line", counts={kind: count for kind, count in counts.items() if count}),
    )


async def _gaps(desk: Desk, t: Texts) -> list[Row]:
    states = await sources.states(desk, work.followed(desk, DESK))
    return [Row(t("standups.card.unread"), quiet=True)] * any(sources.is_stale(desk, each) for each in states)


def nudge(t: Texts, standup: Standup, turn: Turn) -> Document:
    button = Button(t.plain("standups.do.mine"), "standup.mine", (standup.id,), "primary")
    words = t("standups.nudge", standup=standup)
    text = Markup("{} {}").format(markup.user(turn.user), words) if turn.in_channel else words
    return replace(Document.saying(text, button), pings=(turn.user,) if turn.in_channel else ())


def invitation(t: Texts, job: Job, roles: list[int]) -> Document:
    words = t("standups.invitation", roles=roles)
    button = Button(t.plain("standups.do.join"), "standup.now", (job.name,), "primary")
    return replace(Document.saying(words, button), pings=tuple(roles), line=words)


def form(t: Texts, standup: Standup, turn: Turn) -> Form:
    """The form for a person's own words. Give it a turn that is `filled`."""
    typed = {"done": turn.said.done, "next": turn.said.next, "blockers": "\n".join(turn.said.blockers)}
    fields = []
    for name, kinds in _FIELDS.items():
        known = list({fact.ticket or fact.url: fact for fact in turn.facts if fact.kind in kinds}.values())
        label, hint = t.plain(f"standups.form.{name}"), t.plain(f"standups.form.{name}_hint")
        note = t.plain("standups.form.included", facts=known) if known else ""
        fields.append(Field(name, label, typed[name], TEXT_LIMIT, long=True, hint=hint, note=note))
    return Form(t.plain("standups.title", standup=standup), "standup.save", (turn.id,), tuple(fields))


def topic_of(turn: Turn, *, public: bool = False) -> str:
    return f"standup.{'call' if public else 'card'}:{turn.id}:"


async def redraw(desk: Desk, sql: Sql, job: Job | None, turn: Turn) -> None:
    if turn.asked_at and (standup := await standups.get(sql, turn.standup)):
        document = await draw(desk, sql, job, standup, turn, public=turn.in_channel)
        await live_messages.redraw(sql, topic_of(turn, public=turn.in_channel), document)
