"""A change of the settings: its preview with what trying it gave, its receipt, and the record of earlier ones."""

from collections.abc import Sequence

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.documents import Button, Choice, Control, Document, Menu, Row, Section, controls
from dawnpost.core.errors import BadInput
from dawnpost.core.facts import Harvest
from dawnpost.core.people import Actor
from dawnpost.core.settings.edits import GENERAL, Edit
from dawnpost.core.settings.fields import Spec
from dawnpost.core.time import When
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs
from dawnpost.desk.panels import navigation
from dawnpost.desk.panels import settings as lists
from dawnpost.desk.panels.navigation import Page
from dawnpost.desk.settings import changes, drafts, filling, forms, job_times, trials, wording
from dawnpost.desk.settings.drafts import Draft
from dawnpost.desk.settings.opml import Imported
from dawnpost.desk.settings.trials import Trial
from dawnpost.desk.sources import source_edits
from dawnpost.state import settings_changes
from dawnpost.state.settings_changes import Change
from dawnpost.templates.texts import Texts

ROWS_SHOWN = 5
NEXT_RUNS = 3
PAGE_SIZE = 5


class _Outlook(Struct, frozen=True):
    edits: list[Edit]
    trial: Trial = Trial()
    closing: list[Section] = []
    is_ready: bool = False


async def _outlook(desk: Desk, actor: Actor, draft: Draft, missing: list[Spec]) -> _Outlook:
    """What saving the draft would do, or what it still lacks."""
    t, so_far = desk.texts, [Edit(draft.family, draft.name, draft.before, draft.table)]
    if draft.kind == "page" and [each.key for each in missing] == ["selector"]:
        return _Outlook(so_far, await trials.lists_for(desk, actor, draft))
    if missing:
        labels = [wording.label(t, draft.family, draft.kind, each) for each in missing]
        return _Outlook(so_far, closing=[Section(None, [Row(t("configure.still_needed", labels=labels))])])
    try:
        edits, would_be = await drafts.check(desk, actor, draft)
    except BadInput as bad:
        later = {each.key for page in filling.pages(desk, actor, draft)[1:] for each in page}
        if later.isdisjoint(each.key for each in forms.options_of(desk, draft.family, draft.kind)):
            raise
        # The remedy may be in another of its forms, which a refusal would not lead to.
        return _Outlook(so_far, closing=[Section(None, [Row(Markup("⚠ {}").format(t.phrase(bad.phrase)))])])
    if draft.renames:
        return _Outlook(edits, is_ready=bool(edits[0].keys))
    trial = await trials.run(would_be, edits[0], draft.name) if edits[0].family in ("sources", "checks") else Trial()
    is_barred = trial.why_not is not None and trial.why_not.key == "web.not_public"
    closing = [_next_runs(would_be, each) for each in edits if each.family == "jobs"]
    return _Outlook(edits, trial, closing, not is_barred and any(each.keys for each in edits))


async def preview(desk: Desk, actor: Actor, key: str, draft: Draft) -> Document:
    """A draft before and after, tried if it can be. Raises if what was typed has to be mended."""
    t, missing = desk.texts, drafts.missing(desk, actor, draft)
    outlook = await _outlook(desk, actor, draft, missing)
    edits, trial = outlook.edits, outlook.trial
    rows = await _differences(desk, actor, edits) or [Row(t("configure.unchanged"))]
    known = forms.all_specs(desk, draft.family, draft.table)
    if anew := [known[each] for each in draft.asked_anew if each not in draft.table]:
        labels = [wording.label(t, draft.family, draft.kind, each) for each in anew]
        rows.append(Row(t("configure.asked_anew", labels=labels)))

    pages, wanted = filling.pages(desk, actor, draft), {each.key for each in (*missing, *anew)}
    first = next((number for number, page in enumerate(pages) if wanted & {each.key for each in page}), 0)
    buttons = [Button(t.plain("configure.do.fill" if missing else "configure.do.edit"), "settings.form", (key, first))]
    if outlook.is_ready:
        label = t.plain("configure.do.save_anyway" if trial.why_not else "configure.do.save")
        buttons.insert(0, Button(label, "settings.save", (key,), "plain" if trial.why_not else "good"))
    buttons.append(lists.to_list(t, _list_of(edits), "configure.do.cancel"))
    menus = [*_selectors(t, trial, key), *lists.more_options(desk, actor, draft, "settings.form", key)]
    results = tried(desk, trial, is_check=edits[0].family == "checks" and (outlook.is_ready or bool(trial.result)))
    return Document(
        t("configure.preview", title=_title(t, edits[0]), adds=not draft.name),
        [Section(None, rows), *results, *outlook.closing, controls(menus, buttons)],
        "warning" if trial.why_not else "plain",
    )


async def _differences(desk: Desk, actor: Actor, edits: Sequence[Edit]) -> list[Row]:
    rows = []
    for edit in edits[:1] if edits[0].alters else edits:  # The others only follow from it, and may be private.
        is_job = edit.family in ("jobs", forms.WATCH)
        reader = await job_times.reader_of(desk, actor, edit.after or edit.before or {}) if is_job else desk
        rows += wording.difference(reader, edit)
    return rows


def _next_runs(would_be: Desk, edit: Edit) -> Section:
    t, job = would_be.texts, changes.job_after(would_be, edit)
    if job.user and not job.timezone:
        job = replace(job, timezone=would_be.zone.key)
    slots = jobs.next_runs(would_be, job, NEXT_RUNS) if job.enabled else []
    return Section(t("jobs.next", once=job.at is not None), [Row(t("jobs.slot", at=at)) for at in slots])


def _list_of(edits: Sequence[Edit]) -> str:
    edit = edits[0] if edits[0].alters else edits[-1]
    if edit.family == GENERAL and edit.name == "access":
        return "people"
    return "jobs" if edit.family == forms.WATCH else edit.family


def _title(t: Texts, edit: Edit) -> str:
    return wording.title(t, edit.family, edit.name, edit.after or edit.before or {})


def tried(desk: Desk, trial: Trial, *, is_check: bool = False) -> list[Section]:
    t, rows = desk.texts, []
    if trial.problem:
        rows.append(Row(t("configure.failed", problem=trial.problem)))
    if trial.harvest:
        rows += _first_rows(desk, trial.harvest)
    if is_check:
        rows.append(
            Row(t("configure.check_result", result=trial.result) if trial.result else t("configure.check_untried"))
        )
    found = [Row(t("configure.list", count=each.rows, title=each.first_title)) for each in trial.lists or ()]
    if trial.harvest or trial.lists is None:
        return [Section(t("configure.tried"), rows)]
    return [Section(t("configure.tried"), rows), Section(t("configure.lists"), found or [Row(t("configure.no_lists"))])]


def _first_rows(desk: Desk, harvest: Harvest) -> list[Row]:
    """What is still to come, the soonest first, and then what has no time. Private events are only counted."""
    t, today = desk.texts, desk.today()
    timed = [(each.start, each.title) for each in harvest.events if not each.private]
    timed += [(each.due, each.title) for each in harvest.deadlines]
    timed.sort(key=lambda each: (each[0].day(desk.zone) < today, each[0].start(desk.zone)))
    untimed = [each.title for group in (harvest.findings, harvest.tasks, harvest.tiles) for each in group]
    untimed += [item.label for item in (*harvest.pulls, *harvest.issues) if not item.closed_at]
    every: list[tuple[When | None, str]] = [*timed, *((None, title) for title in untimed)]
    count = len(harvest.events) + len(harvest.deadlines) + len(untimed)
    return [
        *(Row(t("configure.row", at=at, title=title)) for at, title in every[:ROWS_SHOWN]),
        Row(t("configure.found", count=count) if count else t("configure.nothing_found"), quiet=bool(count)),
        *(Row(t("sources.added_in_part", problem=problem)) for problem in harvest.problems[:1]),
    ]


def _selectors(t: Texts, trial: Trial, key: str) -> list[Control]:
    choices = tuple(
        Choice(t.plain("configure.list", count=each.rows, title=each.first_title), each.selector)
        for each in trial.lists or ()
    )
    return [Menu(t.plain("configure.do.selector"), "settings.selector", (key,), choices)] if choices else []


def _is_batch(edits: Sequence[Edit]) -> bool:
    return len(edits) > 1 and edits[0].family == "sources" and not edits[0].alters


def _summary(t: Texts, change: Change) -> Markup:
    edit = change.edits[0]
    if _is_batch(change.edits):
        return t("configure.did_many", adds=edit.before is None, count=len(change.edits))
    return t("configure.did", title=_title(t, edit), adds=edit.before is None, removes=edit.after is None)


def _undo(t: Texts, change: Change) -> list[Button]:
    return [] if change.undoes or change.undone else [Button(t.plain("common.undo"), "settings.undo", (change.id,))]


async def receipt(desk: Desk, actor: Actor, change: Change) -> Document:
    t = desk.texts
    heading = Row(t("configure.undone" if change.undoes else "configure.saved", what=_summary(t, change)))
    rows = [] if _is_batch(change.edits) else await _differences(desk, actor, change.edits)
    buttons = [
        *_undo(t, change),
        lists.to_list(t, _list_of(change.edits)),
        navigation.settings(t),
    ]
    return Document(None, [Section(None, [heading, *rows]), controls(buttons)], "good")


async def history(desk: Desk, actor: Actor, page_number: int = 0) -> Document:
    """The changes that the user may know of, the latest first. A member sees only their own."""
    t, page = desk.texts, Page(page_number, PAGE_SIZE)
    fetched = await settings_changes.latest(desk.db.read, actor, PAGE_SIZE + 1, page.offset)
    if page.is_gone(len(fetched)):
        return await history(desk, actor)
    rows = []
    for change in fetched[:PAGE_SIZE]:
        is_edit = change.edits[0].alters
        moved = [row.text for row in await _differences(desk, actor, change.edits) if row.text] if is_edit else []
        note = t("configure.record", at=change.at, author=change.author, undoes=change.undoes, undone=change.undone)
        rows.append(Row(Markup("\n").join([_summary(t, change), *moved[:3]]), tuple(_undo(t, change)), note=note))
    buttons = [*page.buttons(t, len(fetched), "settings.history"), Button(t.plain("configure.do.back"), "settings")]
    return Document(t("configure.history"), [Section(None, rows or [Row(t("configure.empty"))]), controls(buttons)])


def imported(desk: Desk, key: str, plan: Imported, *, private: bool) -> Document:
    """The preview of an OPML file, with what is left out of it and why."""
    t, edits = desk.texts, plan.draft.batch
    notes = [t("configure.opml_known", count=plan.known)] if plan.known else []
    notes += [t("configure.opml_bad", count=len(plan.unusable), names=plan.unusable)] if plan.unusable else []
    notes += [t("configure.opml_no_room", count=plan.no_room, limit=source_edits.MOST_EACH)] if plan.no_room else []
    left_out = Section(None, [Row(each) for each in notes])
    if not edits:
        return Document(None, [Section(None, [Row(t("configure.opml_none"))]), left_out])
    rows = [Row(t("common.verbatim", text=each.name)) for each in edits[: 2 * ROWS_SHOWN]]
    rows += [Row(t("common.more", count=len(edits) - len(rows)), quiet=True)] if len(edits) > len(rows) else []
    rows.append(Row(t("configure.opml_seen_by", private=private), quiet=True))
    buttons = [
        Button(t.plain("configure.do.save"), "settings.save", (key,), "good"),
        lists.to_list(t, "sources", "configure.do.cancel"),
    ]
    return Document(t("configure.opml_preview", count=len(edits)), [Section(None, rows), left_out, controls(buttons)])
