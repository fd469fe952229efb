"""Reads the plain sentences that people say of themselves, so that a new one can replace an old one with no model.

A sentence makes claims: `I moved to Busan` gives home = Busan. Two sentences clash when they give one topic
different values. What is not understood makes no claim, and so replaces nothing.
"""

import re
import unicodedata
from collections.abc import Mapping

from msgspec import Struct

from dawnpost.core.search.words import query_terms, words

PROFILE_TOPICS = ("name", "zone", "language")
TASTES = ("likes ", "prefers ")


class Link(Struct, frozen=True):
    """An empty subject is the user."""

    subject: str
    relation: str
    object: str


class Reading(Struct, frozen=True):
    claims: dict[str, str] = {}
    link: Link | None = None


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
_PLACE = (
    r"(?!(?:an?|my|our|another|(?-i:the [a-z]+)|linux|mac\w*|windows|ubuntu|\w*vim|emacs|python|rust|android|i?phone"
    r"|git\w*|postgres\w*|aws|notion|team|vue|react|vs ?code)\b|\S+ v?\d|(?-i:[a-z]+ [a-z]+ [a-z]))(.+)"
)
_ME = r"(?:(?:i|we|(?:the )?user)(?:'m| am|'ve| have| has)? )?"
_NO_PLACE_KO = (
    r"(?!(?:\S+ )?(?:아파트|원룸|빌라|주택|오피스텔|기숙사|혼자|잘|\d+층|집|카페|도서관|사무실|재택)(?:에|으?로| ))"
)
_ENDED = (
    ("home", r"i (?:don't|do not|no longer) live in (.+)"),
    ("home", _ME_KO + r"(\S+?)(?:에서?)? (?:안 살아|살지 않)\S*"),
    ("employer", r"i (?:don't|do not|no longer) work (?:at|for) (.+)"),
    ("employer", _ME_KO + r"(\S+?)(?:에서|[을를])? (?:퇴사했|그만뒀)\S*"),
)
_ABOUT_ME = (
    ("home", _ME + r"(?:lives? in|living in|based in|(?:moved|relocated)(?: from .+)? to) " + _PLACE),
    ("home", r"my home is (?:in )?(?-i:(?=[A-Z]))" + _PLACE),
    ("home", _MY_KO + r"집은 " + _NO_PLACE_KO + r"(\S+?)(?:이야|야|입니다|이에요|예요|에 있\S+)"),
    ("address", r"i live at (\d.+)"),
    ("age", r"i(?:'m| am) (\d+) years old"),
    (
        "home",
        _ME_KO + r"(?:\S+에서 )?" + _NO_PLACE_KO + r"((?:\S+(?<![은는이가]) )?\S+?)(?:에서?|으로|로) "
        r"(?:살아|살고|산다|삽니|거주|이사)\S*(?: 있\S+| [했왔갔]\S+)?",
    ),
    ("home", r"(?:나는|난|저는|전|나|저) " + _NO_PLACE_KO + r"(\S\S+(?<![고서히이게랑])) (?:살아요?|산다|삽니다)"),
    ("employer", _ME + r"(?:works?|working|started working) (?:at|for) (?!\d|night|home|fun|free|.+ on \w+s$)(.+)"),
    (
        "employer",
        _ME_KO + _NO_PLACE_KO + r"(\S+?)(?:에서 (?:일해|일하|일한|일합|근무)|(?:으로|로) 이직)\S*(?: 있\S+)?",
    ),
    ("name", r"(?:call me|i go by|i(?:'m| am) called) (?!(?:at|on|before|after|back|later|maybe|tomorrow)\b)(.+)"),
    ("name", r"(?:(?:나를|저를|날) )?(.+?)(?:이라고|라고) 불러\S*(?: \S+)?"),
    ("zone", r"i(?:'m| am) (?:in|on) (?:the )?(?!an? )(?!.*\b(?:same|other|wrong|different)\b)(.+) time ?zone"),
    ("language", r"(?:always )?(?:answer|reply|respond|speak|talk|write)(?: to)?(?: me)? in (english|korean)"),
    ("language", r"i prefer (?:(?:answers|replies) in )?(english|korean)"),
    ("language", r"(?:항상 )?(?:\S+[은는] )?(한국어|영어)로 (?:대답|답|말)\S*(?: \S+)?"),
)
_ATTRIBUTE = (
    r"(?:my|our|the) (?:new )?(?P<topic>.{2,40}?) (?:is|are|has changed to|changed to|moved to) (?P<value>.+)",
    r"(?P<value>.{2,40}?) is (?:my|our) (?:new )?(?P<topic>.+)",
    _MY_KO + r"?(?:새 )?(?P<topic>.{1,30}?)(?<!하)[은는이가] (?P<value>.+?)" + _IS_KO,
)
# Only these have one value at a time: "my friend is Ana" does not end a friendship with Ben.
_SINGLE = (
    r"(?:favou?rite|preferred|default|main|current|primary) .+|(?:제일|가장) 좋아하는 .+|최애 .+|기본 .+"
    r"|(?:.+ )?(?:name|birthday|address|e-?mail|number|zone|timezone|language|manager|boss|advis[oe]r|supervisor|editor"
    r"|major|office|employer|job|title|role|username|handle|size|budget|day|time|port|url|city|laptop|phone|landlord"
    r"|이름|생일|주소|이메일|번호|시간대|언어|팀장|상사|지도 ?교수님?|에디터|전공|사무실|직장|회사"
    r"|직업|아이디|요일|시간|포트)"
)
_REMARK = r"(?:not|very|too|so|quite|always|usually|often|open|near|(?-i:[a-z]+ed)) .+|(?-i:[a-z]+)"
_TOPICS = {
    "name": ("이름", "preferred name"),
    "zone": ("time zone", "timezone", "시간대"),
    "language": ("preferred language", "언어"),
    "employer": ("직장", "회사"),
    "birthday": ("생일",),
    "advisor": ("adviser", "지도교수", "지도교수님", "지도 교수"),
    "home": ("city", "home city"),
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
_RIVALS = (
    ("tea", "coffee", "차", "커피"),
    ("tabs", "spaces", "탭", "스페이스"),
    ("metric", "imperial"),
    ("celsius", "fahrenheit", "섭씨", "화씨"),
)
_MANNERS = (
    ("short", "brief", "concise", "long", "detailed", "짧은", "간결한", "긴", "자세한"),
    ("dark", "light", "다크", "라이트"),
    ("morning", "afternoon", "evening", "아침", "오전", "오후", "저녁"),
    ("formal", "casual", "informal"),
    ("window", "aisle", "창가", "통로"),
    ("hot", "iced", "따뜻한", "아이스"),
)
_OF_ANOTHER = (
    r"(?P<subject>(?:[A-Z][\w.-]* ){1,3})(?P<relation>[a-z]+s(?: (?:at|in|for|on|with|to))?) (?P<object>.+)",
    r"(?P<subject>\S+?)[은는] (?P<object>.+?)(?:에서|에|[을를]) (?P<relation>\S+)",
)


def read(text: str) -> Reading:
    sentence = unicodedata.normalize("NFKC", text).replace("’", "'")
    sentence = " ".join(re.sub(_FILLER, "", sentence, flags=re.IGNORECASE).split()).strip(" .!,")
    if re.search(
        r"(?i)\b(?:and|but|because|when|if|unless|used to)\b|;|(?<!dr)(?<!prof)(?<!\bm[rs])[.!?] |"
        r"(?:하고|이고|지만|는데),? ",
        sentence,
    ):
        # Replacing it for one of its parts would lose the others.
        return Reading()
    for topic, pattern in _ENDED:
        if found := _whole(pattern, sentence):
            return Reading({f"{topic} {gist(found[1])}": "no"})
    for topic, pattern in _ABOUT_ME:
        if found := _whole(pattern, sentence):
            return _stating(topic, found[1])
    return _taste(sentence) or _attribute(sentence) or _of_another(sentence)


def request_in(text: str) -> Request | None:
    """From "remember that…" or "… 기억해 줘". "Do you remember…?" and "remember when…" ask for nothing."""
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
    """Equal for sentences that differ only in case, punctuation, articles or fillers. Order and negation count."""
    bare = re.sub(_FILLER, "", text, flags=re.IGNORECASE)
    marked = re.sub(r"(?<=\w)[+#]+", lambda signs: signs[0].replace("+", "plus").replace("#", "sharp"), bare)
    return " ".join(word for word in words(marked) if word not in ("a", "an", "the")) or text


def _whole(pattern: str, sentence: str) -> re.Match[str] | None:
    return re.fullmatch(pattern, sentence, re.IGNORECASE)


def _stating(topic: str, value: str) -> Reading:
    if topic == "language":
        # It sets the language of the user's panels, so it is one that the desk speaks.
        topic, value = ("language", known) if (known := _LANGUAGES.get(value.lower())) else ("own language", value)
    # The second claim is the one that "I no longer live in Seoul" ends, while it leaves any other home alone.
    there = {f"{topic} {gist(value)}": "yes"} if topic in dict(_ENDED) else {}
    return Reading({topic: value} | there, None if topic in PROFILE_TOPICS else Link("", topic, value))


def _attribute(sentence: str) -> Reading | None:
    for pattern in _ATTRIBUTE:
        if found := _whole(pattern, sentence):
            topic = found["topic"].lower().replace("favourite", "favorite")
            is_remark = _whole(_REMARK, found["value"])
            if _whole(_SINGLE, topic) and (
                not is_remark
                or _whole(r"(?:favorite|preferred|default) .+|editor|major|name|time ?zone|language", topic)
            ):
                return _stating(
                    next((name for name, others in _TOPICS.items() if topic in others), topic), found["value"]
                )
            if re.match(rf"(?i)my |{_MY_KO}|.+ is my ", sentence):
                return Reading({}, Link("", topic, found["value"]))
    return None


def _thing(phrase: str) -> str:
    return " ".join(query_terms(words(gist(phrase))))


def _taste(sentence: str) -> Reading | None:
    for pattern in _PREFERS:
        if found := _whole(pattern, sentence):
            liked = gist(found["liked"])
            claims = {f"likes {_thing(found['other'])}": "no"} if found["other"] else {}
            # "Short answers" and "detailed answers" are two values of one topic, and so are tea and coffee.
            manner, _, thing = liked.partition(" ")
            claims |= {f"prefers {group[0]}": liked for group in _RIVALS if liked in group}
            claims |= {f"prefers {group[0]} {_thing(thing)}": manner for group in _MANNERS if manner in group}
            return Reading(claims | {f"likes {_thing(liked)}": "yes"})
    for verdict, pattern in _LIKES:
        if (found := _whole(pattern, sentence)) and not re.search(r"[은는] ", found[found.lastindex or 1]):
            return Reading({f"likes {_thing(found[found.lastindex or 1])}": verdict})
    return None


def _of_another(sentence: str) -> Reading:
    for pattern in _OF_ANOTHER:
        found = re.fullmatch(pattern, sentence)
        if found and found["subject"].split()[0] not in ("I", "My", "Our", "The", "We", "It", "나", "저", "우리"):
            link = Link(found["subject"].strip(), found["relation"], found["object"])
            single = link.relation in ("lives in", "works at", "works for")
            return Reading({f"{link.subject.lower()} {link.relation}": link.object} if single else {}, link)
    return Reading()
