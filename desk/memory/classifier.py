"""A logistic regression that tells a lasting fact from six kinds of passing matter."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Literal, get_args

from msgspec import Struct

from dawnpost.core.search.sounds import letters_of

_ENGLISH = {
    "I": "i we",
    "MY": "my our",
    "THE": "the this that",
    "A": "a an some",
    "BE": "am is are 'm 're 's",
    "WAS": "was were been",
    "HAVE": "have has 've",
    "NOT": "not n't cannot",
    "MUST": "need needs must gotta should ought 'll will supposed promised forgot",
    "MAY": "might may could maybe perhaps possibly probably would wonder wondering guess suspect whether",
    "SEEMS": "seems seem looks sounds apparently supposedly reportedly heard hear says said claims recommended "
    "suggested mentioned promising interesting",
    "TRY": "try trying consider considering evaluate evaluating explore thinking worth option alternative idea "
    "candidate curious tempted untested",
    "NOW": "today tonight now currently moment rn yesterday just",
    "SOON": "tomorrow next later soon asap due deadline",
    "STILL": "still yet already again far keeps keep finally",
    "OFTEN": "never usually often rarely sometimes normally generally whenever each daily weekly monthly quarterly "
    "twice per default only any all anything mornings evenings nights weekends weekdays "
    "mondays tuesdays wednesdays thursdays fridays saturdays sundays",
    "IF": "if when unless before after",
    "DAY": "monday tuesday wednesday thursday friday saturday sunday",
    "HOUR": "morning afternoon evening night noon hour hours minutes week weekend",
    "YEAR": "year years decade month months since ago spring summer autumn winter january february march april june "
    "july august september october november december",
    "COUNT": "one two three four five six seven eight nine ten twelve",
    "PART": "half halfway almost nearly mostly partly left remaining % progress underway pending waiting blocked stuck",
    "DONE": "done finished complete completed ready fixed merged shipped deployed pushed submitted approved drafted "
    "sent wrote written ran",
    "DID": "got went had made took came did found saw gave bought sold lost met spent told woke slept ate caught",
    "DOES": "do does can ca wo",
    "AT": "in on at",
    "LIFE": "born married engaged divorced moved graduated retired promoted adopted diagnosed quit joined founded "
    "became grew raised switched decided chose agreed live lives living learning studying studied allergic",
    "LIKE": "like likes love loves hate hates prefer prefers enjoy enjoys dislike dislikes favourite favorite rather",
    "KIN": "wife husband partner son daughter kids children mother father mum mom dad parents sister brother "
    "grandmother grandfather cat dog manager advisor",
    "FAULT": "error errors exception fail fails failed failing failure crash crashes crashed crashing broken broke "
    "down timeout timeouts hangs hanging froze frozen freezing died dead denied refused rejected expired slow "
    "outage offline wrong stopped dropping flaky leaking invalid unable blank missing",
    "SYSTEM": "server site app api database db build ci pipeline job worker service bot page login dashboard "
    "container cluster queue cache script laptop printer wifi vpn network staging prod production test tests",
    "WORK": "draft report slides docs migration refactor feature fix bug task ticket chapter section proposal spec "
    "design review release rollout patch paper essay analysis",
    "PR": "pr prs mr pull merge commit branch rebase rebased",
    "ERRAND": "buy call email text send pay book order pick drop renew cancel return submit file sign print schedule "
    "reschedule get take bring clean wash update check follow confirm register apply prepare finish collect remind "
    "ring message mail post ping contact forward share invite arrange replace install delete remove upgrade transfer",
    "MANNER": "use answer reply respond explain show give avoid assume treat include address refer format be "
    "answers replies me you",
    "EVENT": "meeting appointment interview dentist doctor haircut exam flight demo lunch dinner party",
    "MOOD": "tired exhausted sleepy hungry starving thirsty bored sick ill stressed nervous excited sad happy angry "
    "annoyed cold hot busy late feel feeling headache fever sore hurts mood raining snowing weather traffic",
    "VERY": "so really very bit kinda pretty super too",
}
_CLASS_OF = {word: name for name, words in _ENGLISH.items() for word in words.split()}
_KOREAN = {
    "NOW": "오늘|지금|방금|아까|어제|어젯|잠깐|잠시|이제|갑자기|벌써",
    "SOON": "내일|모레|이따|이번|다음 ?주|주말|요일까지|일까지|나중",
    "STILL": "아직|계속|자꾸|또 |다시",
    "OFTEN": "보통|주로|자주|가끔|원래|평소|대체로|절대|마다|평일|편이|앞으로|부터|기본|[일월]에 [한두세] ?번",
    "IF": "면 |때는?|[전후]에는",
    "DAY": "요일",
    "YEAR": r"0년|작년|내년|올해|개월|0월|년째|지난 ?달|예전|어릴",
    "PART": "절반|반쯤|거의|%|남[았음]|진행|대기|단계|보류",
    "DONE": "완료|완성|끝|마무리|마[쳤침]|반영|제출|올[렸림]|보[냈냄]|넘[겼김]|[놨뒀]",
    "LIFE": "태어|결혼|이사|이직|입사|퇴사|졸업|승진|입양|진단|출신|전공|살[아고]|거주|다[녀니닌]|배우|키[우워]"
    "|알레르기|근무|담당|정했|생일|이름|취미|목표",
    "LIKE": "좋아[해하함합]|싫어|선호|편해|질색|관심|최애",
    "KIN": "아내|남편|아들|딸|엄마|아빠|어머니|아버지|부모|동생|누나|언니|오빠|할머니|고양이|강아지|교수",
    "FAULT": "오류|에러|실패|장애|고장|먹통|죽[었어]|터[졌져짐]|깨[졌져짐]|멈[춰췄춤]|끊[겨겼김]|튕|만료|느려"
    "|이상[하해한]|타임아웃|다운|거[부절]|뻗",
    "SYSTEM": "서버|사이트|앱|api|db|빌드|배포|테스트|로그인|페이지|화면|접속|연결|노트북|프린터|와이파이|스테이징"
    "|배치",
    "WORK": "초안|보고서|자료|문서|작업|기능|버그|수정|검토|리뷰|구현|과제|시안|기획|마이그레이션|리팩",
    "PR": r"\bpr|\bmr|피알|풀 ?리퀘|머지|병합|커밋|브랜치|리베이스",
    "ERRAND": "예약|예매|신청|납부|주문|취소|갱신|반납|전화|연락|답장|입금|이체|챙[기겨]|사[기야] ?|보내[기야]",
    "EVENT": "회의|미팅|약속|면접|시험|발표|치과|병원|회식|마감",
    "MOOD": "피곤|졸[려리림]|배고|아[파프픔]|기분|짜증|심심|바[빠쁘]|[춥덥]|[추더]워|날씨|감기|컨디션|힘[들드]|죽겠",
    "VERY": "너무|진짜|엄청|완전|좀 ",
    "TRY": "[써해아펴] ?[볼보봐]|고[민려]|후보|대안|도입|추천|괜찮|한번|어[때떨]",
    "SEEMS": "것 같|듯|보[여임인]|지도|수도|[더던]|다[는고네]|대요?$|까|려나|겠",
    "MUST": "야 ?[해함돼됨되하한합겠지]|필요",
    "NOT": r"\b[안못] |않|없",
    "MANNER": "(?:줘|주세요|마|마세요)$",
    "ONGOING": r"고 있|중(?:[이입임]\S*)?$",
}
_SYLLABLES = re.compile("[가-힣]")
_PAST, _FUTURE, _NOUN = 20, 8, 16
"""The final consonants ㅆ, ㄹ and ㅁ, by their place in a Hangul syllable."""


def features(text: str) -> set[str]:
    """The features of a sentence that the classifier weighs: its words, and the grammar that carries to other words.

    After a change here, run `python -m scripts.train_policy`."""
    text = re.sub(r"\d+", "0", re.sub(r"(?<![\d,])(?:19|20)\d\d(?![\d년])", " year ", text)).strip(" .!?~")
    return {"*", *(_korean(text.lower()) if _SYLLABLES.search(text) else _english(text))}


def _english(text: str) -> Iterator[str]:
    typed = re.findall(r"n't|'\w+|\w+?(?=n't)|\w+|[%:,]", text) or ["-"]
    words = [each.lower() for each in typed]
    classes = [_class_of(each, first=not place) for place, each in enumerate(typed)]
    forms = [_form(each) or name for each, name in zip(words, classes, strict=True)]
    yield from (*words, *classes, *forms, *(f"{each[:5]}-" for each in words if len(each) > 4))
    for row in (words, classes, forms):
        yield from map("_".join, pairwise(["^", *row, "$"]))
        yield "^" + "_".join(row[:2])
    opening = "_".join(forms[:3])
    yield f"^{opening}"
    tense = _english_tense(classes, forms)
    signs = {*classes} & _ENGLISH.keys() - {"THE", "A", "AT"}
    yield from (tense, f"^{forms[0]}+{tense}", *_pairs({tense, *signs}))
    yield from (f"^{forms[0]}+{each}" for each in signs)


def _english_tense(classes: list[str], forms: list[str]) -> str:
    """Guess a sentence's tense from the first word that looks like a finite verb."""
    for place, (name, form) in enumerate(zip(classes, forms, strict=True)):
        following = {*forms[place + 1 : place + 3], *classes[place + 1 : place + 3]}
        finished = following & {"ED", "DONE", "DID", "WAS"}
        if name == "BE":
            return "ONGOING" if "ING" in following else "PASSIVE" if finished else "STATE"
        if name == "HAVE":
            return "PERFECT" if finished else "OWNING"
        if name in ("MUST", "MAY"):
            return "MODAL"
        if form == "ED" or name in ("WAS", "DID", "DONE"):
            return "BYGONE"
    return "SIMPLE"


def _class_of(typed: str, *, first: bool) -> str:
    word = typed.lower()
    if word in _CLASS_OF:
        return _CLASS_OF[word]
    if typed[0].isupper() and not first:
        return "NAME"
    return _form(word) or (word if len(word) < 4 or word in ("with", "from", "until", "about") else "WORD")


def _form(word: str) -> str:
    found = re.search(r"(?<=\w\w)(?:(?<!th)(?<!morn)(?<!even)ing|(?<!e)ed|(?<=\w[^su])s|ly)$", word)
    return found[0].upper() if found else ""


def _korean(text: str) -> Iterator[str]:
    words = re.findall(r"\w+|[%:]", re.sub("[a-z]+", "x", text))
    last = re.sub("(?<=.)요$", "", words[-1])
    tense = _tense(last)
    # 은/는 opens a statement of how things are; 이/가 more often opens news.
    marked = [each[-1] for each in words[:-1] if each[-1] in "은는이가"]
    subject = "BARE" if not marked else "TOPIC" if marked[0] in "은는" else "SUBJECT"
    classes = {f"K{name}" for name, pattern in _KOREAN.items() if re.search(pattern, text)} | {subject, tense}
    yield from (*classes, *_pairs(classes), f"^{words[0][:2]}", f"{subject}+{last[-1]}$", f"{tense}+{last[-1]}$")
    joined = "_".join([*words[:-1], last])
    yield from (f"{joined[-length:]}$" for length in (1, 2, 3, 4))
    yield from map("".join, pairwise(f"_{joined}_"))
    yield from (f"{each[:3]}-" for each in words)
    yield from (f"{one[-1]}_{other[0]}" for one, other in pairwise(words))


def _tense(word: str) -> str:
    finals = [letters_of(each)[2] for each in _SYLLABLES.findall(re.sub("[있겠]", "이", word))] or [0]
    if _PAST in finals:
        return "PAST"
    if word.endswith(("기", "것")):
        return "LISTED"
    if _FUTURE in finals[-2:-1] and word.endswith(("까", "게", "걸", "래")):
        return "FUTURE"
    if re.search("(?:[^어아해여]야|예|이에|입니다|이다|임)$", word):
        return "COPULA"
    return "PRESENT" if finals[-1] == _NOUN or word[-1] in "어아해다줘돼셔네지워와가써져려나" else "NOUN"


def _pairs(classes: set[str]) -> Iterator[str]:
    return (f"{one}+{other}" for one in classes for other in classes if one < other)


Kind = Literal["progress", "pull_request", "error", "todo", "candidate", "moment"]
KINDS: tuple[Kind, ...] = get_args(Kind)
UNIT = 10
"""Weights are whole numbers of tenths."""


class Classifier(Struct, frozen=True):
    likely: float
    """The log odds against "lasting" above which a sentence is refused."""
    clear: float
    """Those that hardly any lasting fact reaches."""
    weights: Mapping[str, str]
    """A feature's weight for each of `KINDS` against "lasting", as written: only a sentence's own are parsed."""

    @classmethod
    def parse(cls, written: str) -> "Classifier":
        _comment, thresholds, *lines = written.splitlines()
        likely, clear = map(float, thresholds.split())
        return cls(likely, clear, dict(line.split(" ", 1) for line in lines))

    def weigh(self, text: str) -> tuple[Kind, float]:
        """The likeliest kind, and the log odds that the sentence is of any of them."""
        found = features(text)
        rows = [self.weights[each].split() for each in found if each in self.weights]
        scores = [sum(int(row[place]) for row in rows) / UNIT * scale(found) for place in range(len(KINDS))]
        best = max(scores)
        return KINDS[scores.index(best)], best + math.log(sum(math.exp(each - best) for each in scores))


def scale(found: set[str]) -> float:
    """The factor that keeps a long sentence from scoring higher for its length alone. It is 1 at ordinary length."""
    return math.sqrt(40 / len(found))
