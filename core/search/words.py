"""Turns text into the terms that the index holds and a query asks for. A change here needs a rebuilt index."""

import re
import unicodedata
from functools import lru_cache

_UNSPACED = "가-힣\u3040-\u30ff\u4e00-\u9fff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|[^\W_{_UNSPACED}]+")
_PARTICLE = re.compile("(?:님|씨|이)?(?:[은는이가을를의와과도랑]|에게|한테|께서)?$")
_SPEECH_LEVEL = re.compile("(?<=.)(?:입니다|이에요|예요|이야|습니다|합니다|해요|한다|[어아]요?|해|다|요)$")
_STOP_WORDS = """a about after again all also am an and any are as at be been before being both but by can
    could d did do does doing done during each for from had has have having he her here hers him his
    how i if in into is it its just kind ll m many me more most much my no not of on or other our
    out over re s she should so some such t than that the their them then there these they this those
    to too type up us ve very was we were what when where which while who whom whose why will with
    would you your
    은 는 이 가 을 를 의 에 에서 에게 와 과 도 로 으로 랑 그 저 것 거 나 내 나는 내가 제가 저는 우리
    뭐 뭘 무엇 무슨 어떤 언제 어디 어디서 누가 누구 왜 어떻게 좀 대해 대한 뭐야 뭐였지 언제야"""
STOP = frozenset(_STOP_WORDS.split())
_ENDINGS = tuple(
    re.compile(ending)
    for ending in (
        r"(?<=..[^su])s$",
        r"(?<=....)(?:ly|ful|ness|ment)$",
        r"(?:(?<=..[^e])ed|(?<=...)ing|(?<=...[st])ion|(?<=....)(?:er|al|ive))$",
        r"(?<=...)e$",
        r"(?<=.([^aeiou]))(?<=...)\1$",
        r"(?<=.....)at$",
    )
)
_IRREGULAR = """become became,begin began begun,break broke broken,bring brought,build built,
    buy bought,catch caught,child children,choose chose chosen,come came,draw drew drawn,
    drink drank,drive drove driven,eat ate eaten,fall fell,feel felt,find found,fly flew flown,
    forget forgot forgotten,get got gotten,give gave given,go went gone goes,grow grew grown,
    hear heard,hold held,keep kept,know knew known,lose lost,make made,meet met,pay paid,
    ride rode,run ran,say said,see saw seen,sell sold,send sent,sing sang,sleep slept,
    speak spoke spoken,spend spent,take took taken,teach taught,tell told,think thought,
    throw threw,wear wore,win won,write wrote written"""
_BASE = {form: forms.split()[0] for forms in _IRREGULAR.split(",") for form in forms.split()[1:]}


def words(text: str) -> list[str]:
    """Splits text into words, without case or accents; `API를` gives `api` and `를`."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)))
    return [found[0] for found in _WORD.finditer(text.casefold())]


@lru_cache(maxsize=4096)
def _stem(word: str) -> str:
    """Strips English endings, crudely but alike in text and query."""
    if not (word.isascii() and word.isalpha()):
        return word
    for ending in _ENDINGS:
        word = ending.sub("", word)
    return word[:-1] + "i" if len(word) > 2 and word.endswith("y") else word


def _terms(word: str) -> list[str]:
    if not word.isascii() and (found := _WORD.match(word)) and found[1]:
        return [word[0], *(word[i : i + 2] for i in range(len(word) - 1))]
    return [_stem(_BASE.get(word, word))]


def index_terms(text: str) -> list[str]:
    return list(dict.fromkeys(term for word in words(text) for term in _terms(word)))


def named_author(asked: list[str], authors: list[str]) -> tuple[str | None, list[str]]:
    """The first author whom the words name, and the words that name an author."""
    names = {name: author for author in authors for name in words(author)[:1] if name not in STOP}
    bare = {word: word if word in names else _PARTICLE.sub("", word) for word in asked}
    naming = [word for word in bare if bare[word] in names]
    return names[bare[naming[0]]] if naming else None, naming


def query_terms(asked: list[str]) -> list[str]:
    """Distinct terms, without stop words unless there is nothing else."""
    kept = [word for word in asked if word not in STOP] or asked
    return list(dict.fromkeys(term for word in kept for term in _terms(word)))


def telling_terms(asked: list[str]) -> set[str]:
    """The terms, less the first syllables of longer words: 부산 and 부모 share one by chance, 책을 and 책은 do not."""
    by_chance = {word[0] for word in asked if len(_PARTICLE.sub("", word)) > 1 and len(_terms(word)) > 1}
    return set(query_terms(asked)) - by_chance


def overlap(part: str, whole: str) -> float:
    """The share of the first text's telling terms that the second holds."""
    wanted = telling_terms(words(part))
    return len(wanted.intersection(index_terms(whole))) / len(wanted) if wanted else 0


def root_of(word: str) -> str:
    """The word without an English ending, a Korean particle or a Korean level of speech."""
    return _PARTICLE.sub("", _SPEECH_LEVEL.sub("", _stem(word))) or word
