"""Says which candidates are news to one recipient, and in what order."""

from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core import candidates as rules
from dawnpost.core.candidates import Candidate, Change, DeliveryCursor
from dawnpost.core.documents import Document
from dawnpost.core.taste import Taste
from dawnpost.desk.desk import Desk
from dawnpost.state import candidates

TOP = 3
_MARKS = 100
"""How many of the latest candidates of each status the ranking learns from."""


class Changed(Struct, frozen=True):
    candidate: Candidate
    changes: tuple[Change, ...]

    @property
    def is_wanted(self) -> bool:
        """Whether a briefing names it, and does not only count it."""
        return self.candidate.status == "watch" or self.candidate.followed


class News(Struct, frozen=True):
    """What one recipient has not been told. Applied and dismissed candidates are never news."""

    unseen: list[Candidate]
    """The new and the waiting ones, the best first."""
    waiting_ids: frozenset[int]
    changed: list[Changed]
    no_change: int
    applied: int
    taste: Taste
    told: DeliveryCursor
    """How far it reaches."""

    @property
    def new(self) -> list[Candidate]:
        """Those first found since the last delivery."""
        return [each for each in self.unseen if each.id not in self.waiting_ids]

    @property
    def waiting(self) -> list[Candidate]:
        """Those that an earlier delivery only counted."""
        return [each for each in self.unseen if each.id in self.waiting_ids]

    def only(self, ids: Collection[int]) -> "News":
        changed = [each for each in self.changed if each.candidate.id in ids]
        return replace(self, unseen=[each for each in self.unseen if each.id in ids], changed=changed)

    def delivery(self, document: Document | None = None) -> DeliveryCursor:
        """What to record once the document has arrived. With none, the top and the wanted changes count as shown."""
        wanted = [each.candidate for each in self.changed if each.is_wanted]
        if document is None:
            shown = {each.id for each in (*self.unseen[:TOP], *wanted)}
        else:
            shown = {row.candidate for section in document.sections for row in section.rows if row.candidate}

        def missing(among: Sequence[Candidate]) -> tuple[int, ...]:
            return tuple(each.id for each in among if each.id not in shown)

        return replace(
            self.told, shown=tuple(sorted(shown)), left_out=missing(self.new), changes_left_out=missing(wanted)
        )


async def taste_of(desk: Desk, viewer: int) -> Taste:
    """What the marks teach that the viewer may see. Making a ticket of a candidate also marks it."""
    latest = [await candidates.with_status(desk.db.read, viewer, status, _MARKS) for status in rules.STATUSES]
    undecided, *others = latest
    marked = [each for some in others for each in some]
    return Taste(marked, undecided) if marked else Taste()


async def reach(desk: Desk, cursor: DeliveryCursor) -> DeliveryCursor:
    """The cursor, moved up to now."""
    candidate, change = await candidates.latest(desk.db.read)
    return replace(cursor, candidate=candidate, change=change, at=desk.now())


async def changes_since(
    desk: Desk, viewer: int, cursor: DeliveryCursor, until: DeliveryCursor | None = None
) -> dict[int, tuple[Change, ...]]:
    """The changes to each candidate since a delivery cursor, up to now unless `until` is given."""
    changes: dict[int, tuple[Change, ...]] = {}
    for revision in await candidates.revisions_between(
        desk.db.read, viewer, cursor, until or await reach(desk, cursor)
    ):
        if differences := rules.changes_between(revision.before, revision.after):
            changes[revision.candidate] = changes.get(revision.candidate, ()) + differences
    return changes


async def gather(desk: Desk, viewer: int, cursor: DeliveryCursor) -> News:
    sql, until = desk.db.read, await reach(desk, cursor)
    new = await candidates.new_between(sql, viewer, cursor, until)
    if cursor.follows and desk.viewer_of(None) != viewer:  # The desk's briefing never held these.
        new += await candidates.private_until(sql, viewer, cursor)
    waiting = await candidates.waiting(sql, viewer, cursor, desk.now())
    unseen = {each.id: each for each in (*waiting, *new)}
    changes = await changes_since(desk, viewer, cursor, until)
    changed = await candidates.by_id(sql, viewer, changes.keys() - unseen.keys())
    listed = await candidates.still_listed(sql, viewer, [source.name for source in desk.settings.sources], cursor)
    taste = await taste_of(desk, viewer) if unseen else Taste()
    return News(
        unseen=taste.best_first(list(unseen.values())),
        waiting_ids=frozenset(unseen.keys() - {each.id for each in new}),
        changed=[Changed(each, changes[each.id]) for each in Taste().best_first(list(changed.values()))],
        no_change=len(listed - changes.keys() - unseen.keys()),
        applied=await candidates.count(sql, viewer, "applied"),
        taste=taste,
        told=until,
    )
