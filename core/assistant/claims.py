"""Whether a reply that changed nothing must say so. It must, unless the exchange is plainly about facts alone."""

import re

_GREETING = r"hello|hi|hey|good (?:morning|evening|night)|thanks|thank you|안녕\w*|고마워요?|고맙습니다|감사\w*"
_ENGLISH = (
    r"(?:who|what|when|where|which|why|how)(?:'?s| (?:is|are|was|were|did|does|do|has|have|am|many|much))\b[^.,;?!]*"
    r"|(?:who|what|when|where|which|why|how|is|are|was|were|did|does|do i|has|have i|am i|any\w*)\b[^.,;?!]*\?"
)
_KOREAN = (
    r"[^.,;?!]*(?:뭐|무엇|무슨|언제|어디|누구|누가|왜|몇|얼마|어떤|어느|어떻게)[^.,;?!]*\?"
    r"|[^.,;?!]*(?:[있없됐했났였었았][어나니지]|있습니까|인가)요?\?"
)
_ASKS_FOR_FACTS = re.compile(rf"(?:{_GREETING}|{_ENGLISH}|{_KOREAN})[\s?!.~]*")
_ASKS_FOR_MORE = re.compile(
    r"\b(?:you|u|we|please|pls|possible|way|chance|ok|okay|fine|if|instead|and|then|let'?s)\b"
    r"|(?:how|what) about|why not"
    r"|줘|[주줄][세시실래라 ]|어때|어떨|수 ?[있없]|[가-힣]면 |까\?"
)
_CLAIMS = re.compile(
    r"\b(?:i'(?:ve|ll)|i (?:have|will|just|\w+ed|set|put|made)|noted|done|sure|got it|will do|all set|is now|been)\b"
    r"|겠습니다|겠어요|게요|드렸|[뒀두놨놓]|했|꿨|옮겼|미뤘|닫았|열었|넣었|껐|켰|완료"
)


def needs_denial(question: str, reply: str) -> bool:
    """Whether the question may have asked for a change, or the reply may be read as reporting one."""
    asked, said = (text.strip().casefold().replace("’", "'") for text in (question, reply))
    if len(asked) > 200 or not _ASKS_FOR_FACTS.fullmatch(asked):
        return True
    return bool(_CLAIMS.search(said) or (_ASKS_FOR_MORE.search(asked) and not re.match(_GREETING, asked)))
