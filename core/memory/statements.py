"""Reads the plain sentences that people say of themselves, with no model.

A sentence makes claims: `I moved to Busan` gives home = Busan. Two sentences clash when they give one topic different
values, which is a reason to ask the user and no more: `We moved to Slack` clashes with `I live in Seoul` too. Only
`outdates` is certain. What is not understood makes no claim.
"""

import re
import unicodedata
from collections.abc import Mapping

from msgspec import Struct
from msgspec.structs import replace

from dawnpost.core.memory.cities import city_named
from dawnpost.core.search.words import query_terms, words

PROFILE_TOPICS = ("name", "zone", "language")
TASTES = ("likes ", "prefers ")


class Link(Struct, frozen=True):
    """A relation between two things. An empty subject is the user."""

    subject: str
    relation: str
    object: str


class Reading(Struct, frozen=True):
    claims: dict[str, str] = {}
    link: Link | None = None
    settled: dict[str, str] = {}
    """What can have one value only, where the value is plainly of the right kind."""
    decisive: bool = True
    """False when it could be meant beside an earlier value: a second job, a second advisor."""


class Request(Struct, frozen=True):
    text: str
    for_session: bool


_REQUESTS = (
    r"(?:(?:please|can you|could you) )*remember(?: that|(?: this)? ?[:,])? (?!(?:this|that"
    r"|it)\W*$)(.+?)(?:,? please\W*)?",
    r"기억해(?: ?[줘둬]| ?(?:주|두)세요)? ?[:,] ?(.+)",
    r"(?!(?:이|그)[거것걸]\S* 기억)(.+?)(?:[는란] ?(?:것을?|거|걸|점을?))?[,.]? (?:꼭 |좀 )?기억해"
    r"(?: ?[줘둬]요?| ?(?:주|두)세요)[.!]*",
    r"(.+?)(?:[는란] ?(?:것을?|거|걸)|[,.]) (?:꼭 )?기억해[.!]*",
)
_FORGETTINGS = (
    r"(?:(?:please|can you|could you) )*forget (?:that |about |where )?((?:i|my)\b.+?)(?:,? please)?[.!?]*",
    r"((?:내|제) .+?|.+?(?=[는란] ?[것거걸]))(?:[는란] ?(?:것[을은]?|거는?|걸))?"
    r" 잊어(?: ?[줘]요?| ?주세요| ?버려)?[.!]*",
)
_HERE = r"(?:^|(?<=remember) )(?:(?:for|in) this (?:conversation|chat|thread)|이 대화에서[는만]?)[,.]?"
_FILLER = (
    r"\b(?:actually|now|currently|nowadays|these days|just|recently|really|from now on|any ?more|please|instead"
    r"|last (?:week|month|year|\w+day)|yesterday|today)\b,?"
    r"|(?:^| )(?:이제는?|이젠|지금은?|요즘은?|사실|앞으로는?|최근에?|어제|지난 ?(?:주|달)에?|정말|더 이상|더)(?= )"
)
_ME_KO = r"(?:(?:나는|난|저는|전|내가|제가|나|저) )?"
_MY_KO = r"(?:(?:내|제|나의|저의|우리) )"
_IS_KO = r"(?:이야|야|입니다|이에요|예요|이다|다|임|이고|(?:으로|로) 바뀌었\S*)?"
_ME = r"(?:(?:i|we|(?:the )?user)(?:'m| am|'ve| have| has)? )?"
_NO_NAME = (
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|asap|any ?time|back|later|maybe|tomorrow|tonight|first|only|never"
    r"|on|at|in|after|before|home|nights?"
)
_NAME = rf"(?!(?:{_NO_NAME})\b)(?-i:[A-ZÀ-Þ][\w.&-]*(?: [A-ZÀ-Þ\d][\w.&-]*){{0,3}})"
_CHANGE = r"(?i)\b(?:now|current(?:ly)?|new|changed|these days|nowadays)\b|이제|지금은|요즘|(?:^| )새 |바뀌었|이직했"
_DOUBT = (
    r"(?i)\b(?:also|too|second|other|another|sometimes|maybe|might)\b|\?"
    r"|(?:^| )(?:가끔|아마|또|둘째) |싶|예정|려고|았었|했었|했으면|면 좋"
)
_ENDED = (
    ("home", r"i (?:don't|do not|no longer) live in (.+)"),
    ("home", _ME_KO + r"(\S+?)(?:에서?)? (?:안 살아|살지 않)\S*"),
    ("employer", r"i (?:don't|do not|no longer) work (?:at|for) (.+)"),
    ("employer", _ME_KO + r"(\S+?)(?:에서|[을를])? (?:퇴사했|그만뒀)\S*"),
)
_ABOUT_ME = (
    ("home", _ME + r"(?:lives? in|living in|based in|(?:moved|relocated)(?: from .+)? to) (.+)"),
    ("home", r"my home is in (.+)"),
    ("home", _MY_KO + r"집은 (\S+?)(?:이야|야|입니다|이에요|예요|에 있\S+)"),
    ("address", r"i live at (\d.+)"),
    ("age", r"i(?:'m| am) (\d+) years old"),
    (
        "home",
        _ME_KO + r"(?:\S+에서 )?((?:\S+(?<![은는이가도]) )?\S+?)(?:에서?|으로|로) "
        r"(?:살아요?|살고 있\S+|산다|삽니다|거주(?:해요?|한다|합니다| ?중\S*|하고 있\S+)"
        r"|이사 ?[했왔갔](?:어요?|다|습니다|음))",
    ),
    ("home", r"(?:나는|난|저는|전|나|저) (\S\S+) (?:살아요?|산다|삽니다)"),
    ("employer", _ME + r"(?:works?|working|started working) (?:at|for) (.+)"),
    ("employer", _ME_KO + r"(\S+?)(?:에서 (?:일해|일하|일한|일합|근무)|(?:으로|로) 이직했)\S*(?: 있\S+)?"),
    ("name", rf"(?:call me|i go by|i(?:'m| am) called) ({_NAME}|[가-힣]+)"),
    ("name", r"(?:(?:나를|저를|날|나|저) )?(\S+?)(?:이라고|라고) 불러(?: ?줘요?| ?주세요)?"),
    ("called", r"call me (.+)"),
    ("zone", r"i(?:'m| am) (?:in|on) (?:the )?(?!an? )(?!.*\b(?:same|other|wrong|different)\b)(.+) time ?zone"),
    ("language", r"(?:always )?(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)? in (english|korean)"),
    ("language", r"i prefer (?:answers|replies) in (english|korean)"),
    (
        "language",
        r"(?:항상 )?(?:(?:대답|답변|답)은 )?(?:항상 )?(한국어|영어)로 "
        r"(?:대답|답변|답|말)(?:해|하세요)(?: ?줘요?| ?주세요)?",
    ),
)
_ATTRIBUTE = (
    r"(?:my|our|the) (?:new )?(?P<topic>.{2,40}?) (?:is|are|has changed to|changed to|moved to) (?P<value>.+)",
    r"(?P<value>.{2,40}?) is (?:my|our) (?:new )?(?P<topic>.+)",
    _MY_KO + r"?(?:[내제]가 )?(?:새 )?(?P<topic>.{1,30}?)(?<!하)[은는이가] (?P<value>.+?)" + _IS_KO,
)
_FAVOURITE = r"(?:favorite|preferred|default|(?:제일|가장) 좋아하는|최애|기본) .+"
_ONE_AT_A_TIME = (
    r"(?:(?:work|home|mobile|office) )?(?:phone|phone number|e-?mail|e-?mail address|address)|birthday|age|employer"
    r"|manager|boss|advisor|supervisor|landlord|editor|major|username|전화 ?번호|이메일|주소|팀장님?|상사"
    r"|에디터|전공|아이디"
)
_PEOPLES = r"\w+ese|korean|american|british|english|irish|french|german|italian|spanish|mexican|indian|canadian|thai"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_KINDS = {
    "digits": r"\+?\d[\d ()./-]*",
    "email": r"[\w.+-]+@[\w.-]+",
    "day": rf"(?:on )?(?:{_MONTH} \d\d?\w*|\d\d?\w* (?:of )?{_MONTH})|\d\d?월 ?\d\d?일",
    "colour": "red|orange|yellow|green|blue|purple|violet|pink|brown|black|white|gr[ae]y|navy|teal",
    "name": rf"(?!(?:{_PEOPLES})$){_NAME}|[가-힣]+ (?:교수님?|님)",
    "word": "[a-z]+(?<!ed)|[가-힣]+",
}
"""The kinds of value that can stand for each other. A phone is a Pixel and also 010-1234-5678.

A bare word may name a thing or only describe it, as "sushi" and "spicy" do, and 민수 and 한자.
"""
_TOPICS = {
    "name": ("이름", "preferred name"),
    "zone": ("time zone", "timezone", "시간대"),
    "language": ("preferred language", "언어"),
    "employer": ("직장", "회사"),
    "birthday": ("생일",),
    "advisor": ("adviser", "지도교수", "지도교수님", "지도 교수"),
    "home": ("city",),
}
_LANGUAGES = {"english": "en", "영어": "en", "korean": "ko", "한국어": "ko"}
_PREFERS = (
    r"i prefer (?P<liked>.+?)(?: (?:over|(?<!prefer )to|rather than) (?P<other>.+))?",
    r"i(?:'ve| have)? switched from (?P<other>.+) to (?P<liked>.+)",
    _ME_KO + r"(?P<other>.+?)보다는? (?P<liked>.+?)[을를이가]? (?:선호|좋)\S*",
    _ME_KO + r"(?P<liked>.+?)[을를]? 선호\S*(?P<other>)",
)
_LIKES = (
    ("no", r"i (?:don't|do not|no longer) (?:like|love|enjoy|drink|eat|use|prefer) (.+)|i (?:hate|dislike) (.+)"),
    ("no", _ME_KO + r"(.+?)[을를은는이가]? (?:싫어|안 (?:좋아|마[셔십]|먹|[써씁])|(?:좋아하|마시|먹|쓰)지 않)\S*"),
    ("yes", r"i (?:like|love|enjoy|drink|eat|use) (.+)"),
    ("yes", _ME_KO + r"(.+?)[을를은는이가]? (?:좋아|마셔|마십)\S*"),
)
_VERBS = ("like|love|enjoy|hate|좋아|싫어", "drink|마[셔십시]", "eat|먹", "use|[써씁쓰]")
_RIVALS = (
    ("tea", "coffee", "차", "커피"),
    ("tabs", "spaces", "탭", "스페이스"),
    ("metric", "imperial"),
    ("celsius", "fahrenheit", "섭씨", "화씨"),
)
_MANNERS = (
    ("short|brief|concise|짧은|간결한", "long|detailed|긴|자세한"),
    ("dark|다크", "light|라이트"),
    ("morning|아침|오전", "afternoon|오후", "evening|저녁"),
    ("formal", "casual|informal"),
    ("window|창가", "aisle|통로"),
    ("hot|따뜻한", "iced|아이스"),
)
_OF_ANOTHER = (
    r"(?P<subject>(?:[A-Z][\w.-]* ){1,3})(?P<relation>[a-z]+s(?: (?:at|in|for|on|with|to))?) (?P<object>.+)",
    r"(?P<subject>\S+?)[은는] (?P<object>.+?)(?:에서|에|[을를]) (?P<relation>\S+)",
)


def read(text: str) -> Reading:
    text = unicodedata.normalize("NFKC", text).replace("’", "'")
    sentence = " ".join(re.sub(_FILLER, "", text, flags=re.IGNORECASE).split()).strip(" .!,")
    if re.search(
        r"(?i)\b(?:and|but|because|when|if|unless|used to)\b|;|: |(?<!dr)(?<!prof)(?<!\bm[rs])[.!?] |"
        r"(?:하고|이고|지만|는데),? (?!있)",
        sentence,
    ):
        # It has several parts, or stands under a label that may name someone else.
        return Reading()
    for topic, pattern in _ENDED:
        if found := _whole(pattern, sentence):
            ended = {f"{topic} {gist(found[1])}": "no"}
            return Reading(ended, settled=ended)
    changed = bool(re.search(_CHANGE, text))
    reading = _about_me(sentence, changed) or _taste(sentence) or _attribute(sentence, changed) or _of_another(sentence)
    return replace(reading, settled={}) if re.search(_DOUBT, sentence) else reading


def outdates(new: str, old: str) -> bool:
    """Whether the new sentence certainly makes all of the old one untrue."""
    later, earlier = read(new), read(old)
    return later.decisive and clash(later.settled, earlier.settled)


def request_in(text: str) -> Request | None:
    """The request in "remember that…" or "… 기억해 줘". "Do you remember…?" and "remember when…" ask for nothing."""
    text = " ".join(text.split())
    if len(text) > 2000 or re.match(r"(?i)remember (?:when|what|who|where|how|why|me|if|the time)\b", text):
        return None
    here = re.search(_HERE, text, re.IGNORECASE)
    rest = " ".join(re.sub(_HERE, " ", text, count=1, flags=re.IGNORECASE).split())
    found = next(filter(None, (_whole(pattern, rest) for pattern in _REQUESTS)), None)
    return Request(found[1].strip(" ,"), bool(here)) if found and not found[1].endswith("?") else None


def to_forget(text: str) -> str | None:
    """What "forget that I…" or "…는 거 잊어 줘" is about. "Forget it" only drops a subject."""
    found = (_whole(pattern, " ".join(text[:2000].split())) for pattern in _FORGETTINGS)
    return next((each[1] for each in found if each), None)


def sentences(text: str) -> list[str]:
    return [each for part in re.split(r"(?<=[.!?。])\s+|\n", text) if (each := part.strip())]


def clash(one: Mapping[str, str], other: Mapping[str, str]) -> bool:
    return any(gist(one[topic]) != gist(other[topic]) for topic in one.keys() & other.keys())


def gist(text: str) -> str:
    """A key that is equal for sentences differing only in case, punctuation, articles or fillers.

    Order and negation count.
    """
    bare = re.sub(_FILLER, "", text, flags=re.IGNORECASE)
    marked = re.sub(r"(?<=\w)[+#]+", lambda signs: signs[0].replace("+", "plus").replace("#", "sharp"), bare)
    return " ".join(word for word in words(marked) if word not in ("a", "an", "the")) or text


def _whole(pattern: str, sentence: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, sentence, re.IGNORECASE)


def _about_me(sentence: str, changed: bool) -> Reading | None:
    for topic, pattern in _ABOUT_ME:
        if found := _whole(pattern, sentence):
            reading, value = _stating(topic, found[1]), found[1]
            if topic == "employer":
                # One works "for" a person too, and "at" a place.
                is_firm = _whole(f"{_NAME}|[가-힣]+", value) and " for " not in sentence and not city_named(value)
                moved = "이직했" in sentence or (changed and sentence.isascii())
                return replace(reading, settled=reading.settled | ({topic: value} if is_firm else {}), decisive=moved)
            if topic in ("name", "age"):
                return replace(reading, settled={"called" if topic == "name" else "age digits": value})
            return reading
    return None


def _stating(topic: str, value: str) -> Reading:
    if topic == "language":
        # It sets the language of the user's panels, so it is one that the desk speaks.
        topic, value = ("language", known) if (known := _LANGUAGES.get(value.lower())) else ("own language", value)
    # The second claim is the one that "I no longer live in Seoul" ends, while it leaves any other home alone.
    there = {f"{topic} {gist(value)}": "yes"} if topic in dict(_ENDED) else {}
    if topic in ("name", "called"):
        # "call me sam" may be a name, and "call me daily" is none: either is only offered in a name's place.
        return Reading({topic: value, "called": value})
    city = {topic: name} if topic == "home" and (name := _city_in(value)) else {}
    return Reading({topic: value} | there, None if topic in PROFILE_TOPICS else Link("", topic, value), there | city)


def _city_in(value: str) -> str:
    """The city in "Busan", "Busan, South Korea" or "부산 해운대구", but not in "Busan on weekends"."""
    found = _whole(rf"(.+?)(?:, {_NAME}| \S+[구동])?", value)
    return city_named(found[1]) if found else ""


def _attribute(sentence: str, changed: bool) -> Reading | None:
    for pattern in _ATTRIBUTE:
        if not (found := _whole(pattern, sentence)):
            continue
        said, value = found["topic"].lower().replace("favourite", "favorite").removeprefix("current "), found["value"]
        topic = next((name for name, others in _TOPICS.items() if said in others), said)
        kind = next((name for name, shape in _KINDS.items() if _whole(shape, value)), "")
        if re.match("[가-힣]", value) and not re.search(r"(?:야|입니다|에요|예요|이다|바뀌었\S*)$", sentence):
            kind = ""  # An adjective.
        is_mine = re.match(rf"(?i)my |{_MY_KO}|.+ is my ", sentence)
        whose = "our " if re.match(r"(?i)our |the |우리 |.+ is our ", sentence) else ""
        if topic in PROFILE_TOPICS and whose:
            return Reading()
        if topic == "name" and kind != "name" and (kind != "word" or value.isascii()):
            return _stating("called", value)
        if not (is_mine or _whole(f"{_FAVOURITE}|{_ONE_AT_A_TIME}|name|zone|language", topic)):
            continue
        reading = _stating(topic, value)
        if not (kind and _whole(f"{_FAVOURITE}|{_ONE_AT_A_TIME}|name", topic)):
            return reading
        is_favourite = bool(_whole(_FAVOURITE, topic))
        if kind == "word":
            decisive = (changed and is_favourite) or bool(re.search("changed to |바뀌었", sentence))
        else:
            decisive = changed or is_favourite or topic == "name" or kind in ("digits", "email", "day")
        return replace(reading, settled=reading.settled | {f"{whose}{topic} {kind}": value}, decisive=decisive)
    return None


def _thing(phrase: str) -> str:
    return " ".join(query_terms(words(gist(phrase))))


def _taste(sentence: str) -> Reading | None:
    for pattern in _PREFERS:
        if found := _whole(pattern, sentence):
            liked, other = gist(found["liked"]), gist(found["other"] or "")
            claims = {f"likes {_thing(other)}": "no"} if other else {}
            claims |= {f"prefers {group[0]}": liked for group in _RIVALS if liked in group}
            settled = {f"prefers of {sorted((liked, other))}": liked} if other else {}
            # "Short answers" and "detailed answers" are two values of one topic.
            manner, _, thing = liked.partition(" ")
            for sides in _MANNERS:
                for side in (each for each in sides if manner in each.split("|")):
                    claims[f"prefers {sides[0].partition('|')[0]} {_thing(thing)}"] = manner
                    settled |= {f"prefers {sides[0]} {thing}": side} if thing and not other else {}
            return Reading(claims | {f"likes {_thing(liked)}": "yes"}, settled=settled)
    for verdict, pattern in _LIKES:
        if (found := _whole(pattern, sentence)) and not re.search(r"[은는] ", thing := found[found.lastindex or 1]):
            # One can like coffee and not drink it.
            rest = sentence.replace(thing, "", 1)
            verb = next((each for each in _VERBS if re.search(each, rest, re.IGNORECASE)), "")
            return Reading({f"likes {_thing(thing)}": verdict}, settled={f"{verb} {gist(thing)}": verdict})
    return None


def _of_another(sentence: str) -> Reading:
    for pattern in _OF_ANOTHER:
        found = re.fullmatch(pattern, sentence)
        if found and found["subject"].split()[0] not in ("I", "My", "Our", "The", "We", "It", "나", "저", "우리"):
            link = Link(found["subject"].strip(), found["relation"], found["object"])
            topic = f"{link.subject.lower()} {link.relation}"
            single = link.relation in ("lives in", "works at", "works for")
            city = _city_in(link.object) if link.relation == "lives in" else ""
            return Reading({topic: link.object} if single else {}, link, {topic: city} if city else {})
    return Reading()
