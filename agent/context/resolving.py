"""Resolves a question: what its words name, which of the desk's things those are, and its route."""

from collections.abc import Sequence
from datetime import date

from markupsafe import Markup
from msgspec import Struct
from msgspec.structs import replace

from dawnpost.agent.context import freshness, router, words
from dawnpost.agent.context.cues import STATES
from dawnpost.agent.context.naming import Named, named_by
from dawnpost.agent.context.question import Question
from dawnpost.agent.context.skills import Skill
from dawnpost.core import markup
from dawnpost.core.assistant.pack import Route
from dawnpost.core.search.asking import content_words
from dawnpost.core.search.matching import VERY_NEAR
from dawnpost.core.settings.entries import shown_name
from dawnpost.core.tickets import Ticket
from dawnpost.desk import roster
from dawnpost.desk.desk import Desk
from dawnpost.desk.roster import Member
from dawnpost.desk.search import finding
from dawnpost.desk.search.things import KINDS, Hit, Kind
from dawnpost.desk.sources import sources

_HITS = 20
_GUESSES = 3
_MOST_OF_IT, _NEARLY_ALL = 0.5, 0.7
DATED: tuple[Kind, ...] = ("event", "deadline", "ticket", "job")
_OF_A_PERSON: tuple[Kind, ...] = ("event", "deadline", "task", "memory", "ticket")


class Resolved(Struct, frozen=True, kw_only=True):
    question: Question
    route: Route
    named: Named
    roster: Sequence[Member] = ()
    hits: Sequence[Hit] = ()
    """What has its words, the best first."""
    of_people: Sequence[Hit] = ()
    """What has the name of someone whom it names."""
    labels: tuple[str, ...] = ()

    @property
    def viewer(self) -> int:
        return self.question.viewer

    @property
    def changing(self) -> bool:
        return self.route.risk_level != "low"

    @property
    def whose(self) -> tuple[int, ...]:
        """The users whose work it asks about; none for everyone's."""
        if self.changing:  # In "give it to Tom", Tom is not whose it is now.
            return ()
        named = tuple(each.id for each in self.named.people)
        return named or ((self.question.actor.id,) if self.named.has("mine") and len(self.roster) > 1 else ())

    def plain(self, text: Markup) -> str:
        """The text without its markup, and with each member's name for their mention."""
        return markup.plain(text, {each.id: each.name for each in self.roster})

    def of(self, *kinds: Kind) -> list[Hit]:
        return [hit for hit in self.hits if hit.kind in kinds]

    def names(self, *kinds: Kind) -> bool:
        """Whether it names one thing of these kinds, or of any. A word like "meeting" names only a kind."""
        return any(_is_named(hit, self.named) for hit in (self.of(*kinds) if kinds else self.hits))

    def sources_named(self, desk: Desk) -> set[str]:
        names = {words.fold(shown_name(name)): name for name in sources.names(desk, self.viewer)}
        return {names[each] for each in words.found(tuple(filter(None, names)), self.named.searched)}

    def wants_attention(self, today: date) -> bool:
        """Whether it asks what needs doing now."""
        named = self.named
        now = not named.periods or any(each.holds(today) for each in named.periods)
        return named.has("plan") and now and not (named.people or named.tickets or self.changing or self.names())

    @property
    def lost(self) -> bool:
        """Whether it has words of its own, and they name nothing."""
        return bool(self.named.words) and not (self.named.tickets or self.names())

    @property
    def unsure(self) -> bool:
        """Whether it has words of its own, and no hit has nearly all of them or is called by its whole title."""
        sure = (hit for hit in self.hits if max(hit.match.share, hit.match.named) >= _NEARLY_ALL)
        return bool(self.named.words) and not (self.named.tickets or any(_is_named(hit, self.named) for hit in sure))


async def resolve(desk: Desk, question: Question, skills: Sequence[Skill]) -> Resolved:
    members, settings, viewer = await roster.members(desk), desk.settings.assistant, question.viewer
    named = named_by(question, desk.today(), members)
    await freshness.guard(desk, viewer, named, live=router.wants_live(question))
    by_number = named.tickets and len(named.words) < 3
    hits = await _search(desk, question, named) if (named.searched or named.has("on_call")) and not by_number else []
    aside = (
        named.has("small_talk") and len(named.words) < 3 and not named.has("when") and named.form in ("remark", "order")
    )
    if aside and not (hits or named.kinds or named.periods or named.people or named.tickets or named.creating):
        named = named if router.wants_live(question) else Named(small_talk=True)  # "Thanks, champ"
    route = router.route(question, settings, skills, named, [hit.kind for hit in hits])
    if "dashboard" in route.domains:  # The Discord one is meant, so what is about a web one would mislead.
        hits = [hit for hit in hits if not words.found(words.listed("web"), words.fold(hit.title))]
    asked = Resolved(question=question, route=route, named=named, roster=members, hits=hits)
    return replace(asked, of_people=await _of_people(desk, asked), labels=_labels(named, hits))


async def _search(desk: Desk, question: Question, named: Named) -> list[Hit]:
    """What the question's words name; or, when that is nothing, the few things that share one of them."""
    kinds = [kind for kind in KINDS if kind != "command"]
    found = await finding.search(desk, question.viewer, named.searched, kinds=kinds, limit=_HITS)
    found = [hit for hit in found if not _is_asker(hit, question)]
    hits = finding.relevant(found)
    if named.has("when", "agenda", "deadlines"):  # "Is the poster due before the retreat?" names two things.
        lacking = {"event", "deadline"} - {hit.kind for hit in hits}
        hits += [hit for hit in found if hit.kind in lacking and not hit.match.in_title.isdisjoint(named.words)][:2]
    if not any(_is_named(hit, named) for hit in hits):
        hits += [hit for hit in found if hit not in hits and not hit.match.words.isdisjoint(named.words)][:_GUESSES]
    if named.has("on_call") and not any(hit.kind == "event" for hit in hits):
        found = await finding.search(desk, question.viewer, " ".join(words.listed("turn")), ["event"], _HITS)
        hits += [hit for hit in found if words.found(words.listed("turn"), words.fold(hit.title))]
    # A term's other words name the same thing, often in the other language.
    for term, said in router.own_terms(question, desk.settings.assistant):
        others = " ".join(each for each in term.words if words.fold(each) not in said)
        found = await finding.search(desk, question.viewer, others, kinds=("job", "tile", "error"), limit=_HITS)
        hits += [hit for hit in found if hit.match.in_title and hit.title not in {each.title for each in hits}]
    return hits


def _is_asker(hit: Hit, question: Question) -> bool:
    """Whether it is the scheduled prompt that puts this question, and so has all of its words."""
    job = hit.record.job if hit.kind == "job" and question.place == "background" else None
    return job is not None and job.kind == "prompt" and job.options.prompt == question.text


def _is_named(hit: Hit, named: Named) -> bool:
    match = hit.match
    said = match.words if match.share >= _MOST_OF_IT else match.in_title
    return match.strong and (not said.isdisjoint(named.words) or match.nearness >= VERY_NEAR)


async def _of_people(desk: Desk, asked: Resolved) -> list[Hit]:
    names = " ".join(name for each in asked.named.people for name in each.names)
    of_work = asked.named.has("tickets", *STATES) and not asked.named.has("plan")
    if not names or of_work or asked.changing or asked.named.creating:
        return []
    found = await finding.search(desk, asked.viewer, names, kinds=_OF_A_PERSON, limit=_HITS)
    return [hit for hit in found if roster.named_in(asked.named.people, f" {hit.title}")[0]]


def _labels(named: Named, hits: Sequence[Hit]) -> tuple[str, ...]:
    """The labels that are asked for. In "the login bug", the label `bug` only helps to name one ticket."""
    found = [hit for hit in hits if isinstance(hit.record, Ticket)]
    used = {label for hit in found if isinstance(hit.record, Ticket) for label in hit.record.labels}
    said = tuple(words.found(tuple(sorted(used)), named.searched))
    only = said and len(found[0].match.words) <= len(content_words(" ".join(said)))
    return said if named.has("label") or only else ()
