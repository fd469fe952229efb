"""The assistant's reply, and the card of its changes. All but the model's prose is written by code."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec.structs import replace

from dawnpost.core.assistant import citations, claims, prose
from dawnpost.core.assistant.traces import Proposal, Trace, Turn
from dawnpost.core.credentials import MASK
from dawnpost.core.documents import Button, Document, Row, Section, Tone, controls
from dawnpost.core.errors import Phrase
from dawnpost.templates.texts import Texts


def reply(t: Texts, trace: Trace, *buttons: Button) -> Document:
    turn, why = trace.turn, Button(t.plain("assistant.why"), "ask.why", (trace.id,))
    if turn.facts:
        return _without_a_model(t, turn, turn.facts, why)
    cited = citations.resolve(turn.reply, turn.evidence)
    written = replace(prose_of(cited.text, turn.links), if_cut=t("assistant.rest_in_file"))
    own = turn.shortcut or Document(None, [written])
    notes = [*stale_warnings(t, turn), *masking_notes(t, turn)]
    foot = [t("assistant.sources", sources=cited.sources)] if cited.sources else []
    if _must_deny(turn):
        foot.append(t("changes.none"))
    if foot:
        notes.append(Row(t.series(foot), quiet=True))
    if turn.problem:
        notes.append(problem_row(t, turn.problem))
    sections = [*own.sections, Section(None, notes), controls([why, *buttons])]
    return Document(own.title, sections, "warning" if turn.problem else own.tone, files=own.files)


def _without_a_model(t: Texts, turn: Turn, facts: Document, why: Button) -> Document:
    """The facts, a line on why no model spoke, and their last buttons on one line with "Why?"."""
    *sections, last = facts.sections
    if any(row.text for row in last.rows) or not last.rows:
        sections, last = facts.sections, Section(None, [])
    notes = masking_notes(t, turn)
    key = f"facts.because.{turn.problem.key}" if turn.problem else ""
    foot = [t(key)] if key and t.has(key) else []
    if turn.problem and not foot:
        notes.append(problem_row(t, turn.problem))
    notes += [Row(Markup(" ").join(foot), quiet=True)] if foot else []
    ways = [control for row in last.rows for control in row.controls]
    return replace(facts, sections=[*sections, Section(None, notes), controls([why, *ways])])


def _must_deny(turn: Turn) -> bool:
    """Whether to say that nothing was changed, whatever the model says that it did."""
    if not (turn.reply and turn.pack) or turn.changes or turn.pack.route.side_effect_permission == "none":
        return False
    failed = any(use.error for use in turn.tools)
    return failed or turn.pack.route.risk_level != "low" or claims.needs_denial(turn.question, turn.reply)


def masking_notes(t: Texts, turn: Turn) -> list[Row]:
    question, origins = MASK in turn.question, turn.masked_in[:3]
    return [Row(t("privacy.masked", question=question, origins=origins), quiet=True)] if question or origins else []


def problem_row(t: Texts, problem: Phrase) -> Row:
    return Row(prose.unlinked(t("assistant.problem", problem=problem)))


def prose_of(text: str, links: Sequence[str] = ()) -> Section:
    """An answer's text as a section with a row for each paragraph, so that a long answer is split between them."""
    paragraphs = enumerate(prose.paragraphs(text, links))
    return Section(None, [Row("\n" + paragraph if number else paragraph) for number, paragraph in paragraphs])


def stale_warnings(t: Texts, turn: Turn) -> list[Row]:
    stale = citations.stale_grounds(citations.resolve(turn.reply, turn.evidence), turn.evidence)
    return [Row(t("assistant.stale", items=stale[:5], more=len(stale[5:])))] if stale and turn.reply else []


def changes(t: Texts, proposals: Sequence[Proposal]) -> Document:
    """The message that lists a turn's proposed and applied changes.

    It stands apart, in a colour that no prose has, so that the model cannot fake a receipt.
    """
    pending = [each for each in proposals if each.status == "pending"]
    settled = [_settled(t, each) for each in proposals if each.status != "pending"]
    sections = [Section(None, settled)]
    tone: Tone = "bad" if any(each.status == "failed" for each in proposals) else "good"
    if pending:
        trace, several = pending[0].trace, len(pending) > 1
        skip = t.plain("changes.skip")
        rows = [
            Row(prose.unlinked(each.description), (Button(skip, "ask.cancel", (trace, each.id)),) if several else ())
            for each in pending
        ]
        rows.append(Row(t("changes.until", until=pending[0].expires_at), quiet=True))
        confirm = Button(t.plain("changes.confirm", count=len(pending)), "ask.confirm", (trace,), "good")
        cancel = Button(t.plain("changes.cancel"), "ask.cancel", (trace,))
        sections += [Section(t("changes.waiting"), rows), controls([confirm, cancel])]
    return Document(None, sections, "warning" if pending else tone)


def _settled(t: Texts, proposal: Proposal) -> Row:
    if proposal.receipt is None:
        return Row(prose.unlinked(t("changes.unknown", description=proposal.description)))
    if proposal.status != "applied":
        return Row(prose.unlinked(proposal.receipt))
    undo = Button(t.plain("common.undo"), "ask.undo", (proposal.trace, proposal.id))
    return Row(prose.unlinked(t("changes.done", receipt=proposal.receipt)), (undo,) if proposal.undo else ())
