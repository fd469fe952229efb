"""Reads a query as words, and works out which of the index's terms may stand for each."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import NamedTuple

from dawnpost.core.search import sounds
from dawnpost.core.search.words import STOP, index_terms, words

MOST_WORDS = 12
_CHARACTERS = 500
_LONGEST = 40
_MOST_SPELLINGS = 8
_PARTICLES = "은는이가을를의에도와과로만랑"
_AFTER_A_SYLLABLE = "은는을를"
"""The particles that seldom end a word of two syllables, as the 의 of 회의 does."""
_ENDING = re.compile(
    r"(?:님|씨|들)*(?:에서|에게|한테|께서|으로|까지|부터|보다|처럼|마다|이랑|하고|이나|이라고|라고|이란|이야|이지|이면|쪽"
    rf"|[{_PARTICLES}])?[은는도만의]?(?:요|임|야)?"
)
_VERB_MADE = re.compile(
    r"[했됐였].*|[해돼](?:[줘주도야서요봐라].*)?|[하되](?:[는고지면기자나니냐려세다러던게].*)|[할될한된함됨](?:[까게지래데].*)?"
    r"|[합됩입]니.*|이[었에].*|예요|인[가지데].*|시[켜키].*"
)
"""What makes a verb of a noun, as in 배포했어."""
_PREDICATE = re.compile(
    r"(?:[있없했됐뭐뭔어][어었나는냐지니을더때떻땠가데야예였].*|[했됐].*|[해돼][줘도야서요]?|[하되][는고지면나니]|[할될한된][까래]?"
    r"|(?:알려|보여|찾아|말해|가르쳐).*|(?:언제|어디|누구|얼마|몇).*|그[거게건럼중].*|이[거게건]|저[거게건]|[거건게걸것][야지은이]?"
    r"|[안못잘또더다꼭좀제난날너수때중]|이미|아직|혹시|진짜|정말|다시|지금|그리고|근데|관련\w*|대해서|있\w?|없\w?)"
)
_SPOKEN = re.compile(r".+(?:[어아여워와줘봐져려혀써]요?|[았었갔왔났냈렸졌].*|[까냐니죠네래자]|는데|니다|세요)")
_LIGHT = """already anyone anything anybody actually check come currently else ever everything find get give go going
    happen help know last latest let like list look make mean need new next now okay one please put really right say
    see show someone something status still stuff take tell thank thanks thing think time try use want way whats work
    yes yet aren didn doesn don hasn haven isn wasn"""
_LIGHT_TERMS = frozenset(index_terms(_LIGHT))
_PIECE = re.compile(r"[a-z]+|\d+")
_SAME_SOUND = ({1, 5}, {3, 7}, {10, 11, 15})
"""The vowels that are said alike, by their place in Unicode: ㅐㅔ, ㅒㅖ and ㅙㅚㅞ."""
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_SLIPS = {frozenset(pair) for row in (*_KEY_ROWS, "aeiouya", "aia", "scks") for pair in pairwise(row)}


class Word(NamedTuple):
    typed: str
    root: str
    """Its stem, or a Korean word without its particles and endings."""
    light: bool
    """It could be in any question, so it says little about what is wanted."""

    @property
    def is_spaced(self) -> bool:
        """Whether it is held as one term. Korean, Chinese and Japanese are held as pairs of syllables."""
        return not re.match("[가-힣\u3040-\u30ff\u4e00-\u9fff]", self.typed)


class Spelling(NamedTuple):
    """A text that has all of these terms has the word, so surely."""

    terms: frozenset[str]
    quality: float


def read(text: str) -> list[Word]:
    """The words to search for. Those that only make the sentence are left out, unless there is nothing else."""
    every = [word[:_LONGEST] for word in words(text[:_CHARACTERS])]
    kept = [_word(each) for each in every if not _is_filler(each)]
    kept = kept or [_word(each)._replace(light=True) for each in every]
    return list({word.root: word for word in kept}.values())[:MOST_WORDS]


def content_words(text: str) -> list[str]:
    return [word.typed for word in read(text)]


def _is_filler(word: str) -> bool:
    return word in STOP or bool(_PREDICATE.fullmatch(word) or (_ENDING.fullmatch(word) and word != "의도"))


def _word(typed: str) -> Word:
    if Word(typed, typed, False).is_spaced:
        [stem] = index_terms(typed)
        return Word(typed, stem, stem in _LIGHT_TERMS)
    for at in range(2, len(typed)):
        if _VERB_MADE.fullmatch(typed, at) or _ENDING.fullmatch(typed, at):
            return Word(typed, typed[:at], False)
    if len(typed) == 2 and typed[1] in _AFTER_A_SYLLABLE:
        return Word(typed, typed[0], False)
    return Word(typed, typed, len(typed) > 2 and bool(_SPOKEN.fullmatch(typed)))


def patterns(word: Word) -> list[str]:
    """GLOB patterns for the terms that `spellings` may use."""
    root = word.root
    if not word.is_spaced:
        forms = [root, *_said_alike(root), *(root[0] + particle for particle in _AFTER_A_SYLLABLE)]
        return [root[0], *(pair for each in forms for pair in _pairs(each))]
    longer = [root[: max(5, len(root) - 2)] + "*", word.typed + "*"] if len(root) > 1 and not root.isdigit() else []
    return [root, *longer, *(root[:size] for size in range(4, len(root))), *_PIECE.findall(word.typed)]


def spellings(word: Word, known: Collection[str]) -> list[Spelling]:
    """The ways in which the known terms hold the word: itself, a relative, or a part of it. The surest first."""
    found = _relatives(word, known) if word.is_spaced else _parts(word)
    return _best(each for each in found if all(term in known for term in each.terms))


def slip_patterns(word: Word) -> list[str]:
    """GLOB patterns for the terms that `slips` may use."""
    root = word.root
    if not word.is_spaced:
        return [f"{each}?" for each in root[:-1]] if len(root) > 2 and not word.light else []
    if word.light or len(word.typed) < 4 or len(root) < 3 or not root.isalpha():
        return []
    # One slip leaves the beginning or the end as it was.
    start = root[: max(2, len(root) - 3)]
    return [start + "*", f"{root[0]}*{root[-2:]}", f"{root[0]}*{word.typed[-2:]}", root[1] + root[0] + root[2:]]


def slips(word: Word, known: Collection[str]) -> list[Spelling]:
    """What a word that nothing holds may have meant, with one letter typed wrongly."""
    if not slip_patterns(word):
        return []
    if word.is_spaced:
        near = (term for term in known if term[:1] in word.root[:2])
        return _best(_of(0.7, term) for term in near if _is_slip(word.root, term) or _is_slip(word.typed, term))
    found = (_of(0.7, *_pairs(meant)) for meant in _one_letter_off(word.root, known))
    return _best(each for each in found if all(term in known for term in each.terms))


def sound_patterns(word: Word) -> list[str]:
    """GLOB patterns for the terms that `sounding_alike` may use."""
    letters = sounds.initials(word.root) if len(word.root) > 1 and not word.light else ()
    return [f"{letter}???*" for letter in letters]


def sounding_alike(word: Word, known: Collection[str]) -> list[Spelling]:
    """The Latin terms that a Korean word writes by their sound. A term has lost its English ending."""
    initials = {pattern[0] for pattern in sound_patterns(word)}
    if not (latin := [term for term in known if len(term) > 3 and term[0] in initials]):
        return []
    said = sounds.spellings(word.root).fullmatch
    return _best(_of(0.85, term) for term in latin if any(said(term + end) for end in ("", "e", "er", "ing", "s")))


def _of(quality: float, *terms: str) -> Spelling:
    return Spelling(frozenset(terms), quality)


def _best(found: Iterator[Spelling]) -> list[Spelling]:
    ordered = sorted(set(found), key=lambda each: (-each.quality, sum(map(len, each.terms)), sorted(each.terms)))
    return ordered[:_MOST_SPELLINGS]


def _relatives(word: Word, known: Collection[str]) -> Iterator[Spelling]:
    root, exists = word.root, word.root in known
    yield _of(1, root)
    if word.typed.isascii() and len(pieces := _PIECE.findall(word.typed)) == 2:
        yield _of(0.95, *pieces)
    if root.isdigit() or len(root) < 2:
        return
    for term in known:
        if term[:2] != root[:2] or term == root:
            continue
        shared = next((at for at, (a, b) in enumerate(zip(root, term, strict=False)) if a != b), None)
        if shared is not None:
            if shared >= 5 and max(len(root), len(term)) - shared <= 1:
                yield _of(0.7, term)
        elif min(len(root), len(term)) >= 5 and abs(len(root) - len(term)) <= 2:
            yield _of(0.85, term)
        elif len(term) > len(root) and not word.light and (len(root) > 3 or not exists):
            yield _of(0.8 if len(root) > 3 and not exists else 0.5, term)
        elif len(root) > len(term) > 3:
            yield _of(0.5, term)


def _parts(word: Word) -> Iterator[Spelling]:
    root = word.root
    if len(root) == 1:
        yield _of(0.6, root)
        yield from (_of(1, root + particle) for particle in _AFTER_A_SYLLABLE)
        return
    # Two syllables are often inside another word by chance, as 로그 is in 블로그.
    yield from [_of(1, root, root[0]), _of(0.7, root)] if len(root) == 2 else [_of(1, *_pairs(root))]
    yield from (_of(0.75, *_pairs(each)) for each in _said_alike(root))
    if len(root) == 2 and root[1] in "이가도":
        yield _of(0.4, root[0])
    for at in range(1, len(root)):
        left, right = root[:at], root[at:]
        if len(left) > 1 and len(right) > 1:
            yield _of(0.95, *_pairs(left), *_pairs(right))
        if len(left) > 1:
            yield _of(0.15 + 0.8 * len(left) / len(root), *_pairs(left))
        if len(right) > 1 and not word.light:
            yield _of(0.9 * len(right) / len(root), *_pairs(right))


def _pairs(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(len(word) - 1)]


def _said_alike(word: str) -> Iterator[str]:
    for at, syllable in enumerate(word):
        vowel = sounds.letters_of(syllable)[1]
        for group in _SAME_SOUND if "가" <= syllable <= "힣" else ():
            for other in group - {vowel} if vowel in group else ():
                yield word[:at] + chr(ord(syllable) + 28 * (other - vowel)) + word[at + 1 :]


def _one_letter_off(word: str, known: Collection[str]) -> Iterator[str]:
    """Respellings of a word of three syllables or more, with one letter changed after the first syllable."""
    for term in known if len(word) > 2 else ():
        for at in range(1, len(word)) if len(term) == 2 else ():
            if term[0] == word[at - 1]:
                pairs = zip(sounds.letters_of(term[1]), sounds.letters_of(word[at]), strict=True)
                if sum(a != b for a, b in pairs) == 1:
                    yield word[:at] + term[1] + word[at + 1 :]


def _is_slip(typed: str, term: str) -> bool:
    """Whether two letters are swapped or one is missing, extra or wrong. A short word is allowed less."""
    if abs(len(typed) - len(term)) > 1 or len(term) < 4:
        return False
    at = next((at for at, (a, b) in enumerate(zip(typed, term, strict=False)) if a != b), min(len(typed), len(term)))
    rest, other = typed[at:], term[at:]
    if len(typed) != len(term):
        return max(len(typed), len(term)) > 4 and at > 0 and (rest[1:] == other or rest == other[1:])
    if rest[:2] == other[1::-1] and rest[2:] == other[2:]:
        return True
    likely = len(term) > 6 or (len(term) > 4 and frozenset(rest[:1] + other[:1]) in _SLIPS)
    return likely and at > 0 and rest[1:] == other[1:]
