"""The desk's members by name: who they are, where they are, and which of them a text names."""

import re
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from msgspec import Struct

from dawnpost.core.errors import BadInput
from dawnpost.core.people import Actor
from dawnpost.core.search.sounds import letters_of, sounds_alike
from dawnpost.core.search.words import words
from dawnpost.core.zones import read_zone
from dawnpost.desk import people
from dawnpost.desk.desk import Desk
from dawnpost.state import people as people_rows
from dawnpost.state import preferences

_WORD = re.compile(r"<@!?\d+>|[가-힣]+|[^\W_가-힣]+(?:['’]s\b)?")
_AFTER_A_NAME = re.compile(
    "(?:님|씨|이|쌤|형|누나|언니|오빠|선배)?(?:[은는이가을를의와과도랑만아야네꺼거]|한테|에게|께서?|하고|으?로)?[는도서]?"
)
_ALSO_WORDS = frozenset(
    ("will", "may", "mark", "bill", "june", "april", "the", "do", "so", "an", "on", "i", "a", "me", "you")
)
"""Names that are everyday words too. They count only with a capital inside a sentence, or with 's."""
_SELF = ("me", "i", "myself", "mine", "나", "저", "내", "본인")
_MOST_WORDS = 200


class Member(Struct, frozen=True, kw_only=True):
    id: int
    names: tuple[str, ...]
    """The one that Discord shows first. Empty for someone who has not been seen yet."""
    zone: ZoneInfo
    github: str = ""

    @property
    def name(self) -> str:
        return self.names[0] if self.names else str(self.id)


async def members(desk: Desk) -> list[Member]:
    """Everyone who may use the desk and is known as a user: an owner, seen in Discord, or in `[[people]]`."""
    sql, discord = desk.db.read, desk.settings.discord
    seen = {each.id: each for each in await people_rows.everyone(sql)}
    listed = {each.id: each for each in desk.settings.people}
    own, admitted = await preferences.everyone(sql), {people.operator(desk).id, *discord.owners, *discord.members}
    found = []
    for user in dict.fromkeys([people.operator(desk).id, *discord.owners, *listed, *seen]):
        known, entry = seen.get(user), listed.get(user)
        if known and admitted.isdisjoint((user, *known.roles)):
            continue
        names = [*([known.name] if known else ()), *(entry.names if entry else ())]
        zone = own[user].timezone if user in own else None
        member = Member(
            id=user,
            names=tuple(dict.fromkeys(filter(None, map(str.strip, names)))),
            zone=read_zone(zone) if zone else desk.settings.zone,
            github=entry.github if entry else "",
        )
        found.append(member)
    return found


def named_in(roster: Sequence[Member], text: str) -> tuple[list[Member], str]:
    """The members whom a text names or mentions, and the text without those words."""
    called = [(member, _called(member)) for member in roster]
    hits: list[tuple[re.Match[str], list[Member]]] = []
    for match in list(_WORD.finditer(text))[:_MOST_WORDS]:
        word = match[0]
        if word.casefold() in _ALSO_WORDS and (word == "I" or not (word.istitle() and match.start())):
            continue
        found = [member for member, names in called if word.strip("<@!>") == str(member.id) and word[0] == "<"]
        found = found or [member for member, names in called if not names.isdisjoint(_bare(word))]
        found = found or [member for member, names in called if _heard(word, names)]
        follows = hits and text[hits[-1][0].end() : match.start()] in (" ", ".")
        if both := [member for member in found if follows and member in hits[-1][1]]:  # "Mina Kim" is not Sam Kim.
            hits[-1], found = (hits[-1][0], both), both
        hits += [(match, found)] if found else []
    rest = text
    for match, _ in reversed(hits):
        rest = f"{rest[: match.start()]} {re.sub('^[가-힣]+', '', rest[match.end() :])}"
    return list({member.id: member for _, found in hits for member in found}.values()), rest


async def find(desk: Desk, actor: Actor, typed: str) -> Member:
    """The one member meant by a name, a mention, an id or "me". Raises `BadInput` for nobody, or for several."""
    roster, typed = await members(desk), typed.strip()
    user = str(actor.id) if typed.casefold() in _SELF else typed.strip("<@!>")
    found = [each for each in roster if user.casefold() in (str(each.id), *map(str.casefold, each.names))]
    if not found and user.isdecimal() and len(user) < 20 and await people.is_member(desk, int(user)):
        return Member(id=int(user), names=(), zone=(await people.desk_for(desk.common, int(user))).zone)
    found = found or named_in(roster, f" {typed.title()}")[0]
    if len(found) != 1:
        known = [f"{each.name} ({each.id})" for each in found or roster]
        raise BadInput("people.ambiguous" if found else "people.unknown", name=typed[:100], known=known)
    return found[0]


def _called(member: Member) -> set[str]:
    """The single words that stand for a member. 김민수 is also 민수."""
    parts = {part for name in member.names for part in words(name) if not part.isdecimal()}
    parts |= {part[1:] for part in parts if re.fullmatch("[가-힣]{3}", part)}
    parts |= {"".join(words(name)) for name in (*member.names, member.github)}
    return {part for part in parts if len(part) > 1 or not part.isascii()}


def _bare(word: str) -> list[str]:
    """What the word may be without a possessive, a title or a particle."""
    plain = "".join(words(re.sub("['’]s$", "", word)))
    if plain.isascii():
        return [plain, plain.removesuffix("s")] if len(plain) > 3 and plain[:-1] not in _ALSO_WORDS else [plain]
    return [plain[:end] for end in range(min(len(plain), 8), 0, -1) if _AFTER_A_NAME.fullmatch(plain[end:])]


def _heard(word: str, names: set[str]) -> bool:
    """Whether the word is one of the names in the other script."""
    # One syllable with no final consonant is too often a word of its own: 나, 내, 이, 그.
    forms = [each for each in _bare(word) if len(each) > 1 or ("가" <= each <= "힣" and letters_of(each)[2])]
    pairs = ((form, name) for form in forms for name in names if form.isascii() != name.isascii())
    return any(sounds_alike(name, form) if form.isascii() else sounds_alike(form, name) for form, name in pairs)
