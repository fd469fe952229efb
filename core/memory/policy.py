"""The `PromotionPolicy`: whether a sentence will still be true in a week and, if not, where it belongs instead.

Each rule asks for two signs, such as a ticket's number and a word of progress, so that a number or a date alone
never costs an ordinary fact. A habit ("always", "every Friday") is no passing matter, whatever it mentions.
"""

import re
import unicodedata
from typing import Literal

from msgspec import Struct

from dawnpost.core.credentials import holds_secret

Reason = Literal["secret", "progress", "pull_request", "error", "todo", "candidate", "moment", "personal"]


class Refusal(Struct, frozen=True):
    reason: Reason
    ticket: int | None = None
    """The ticket that the sentence names."""


_HABIT = (
    r"\b(?:always|never|usually|often|whenever|every|each|annually|prefers?|by default|holidays"
    r"|as a rule|tends? to|means|(?:mon|tues|wednes|thurs|fri|satur|sun|week)days|weekends|mornings|evenings)\b"
    r"|(?<!the )(?<!my )(?<!our )(?<!^)\b(?:dai|week|month|year)ly\b|\bof the month\b|\bper (?:\w+ute|hour|day)\b"
    r"|^(?:when|if|before|after)\b.*,|까지만|항상|언제나|\b늘 |절대|보통|주로"
    r"|매일|매주|매달|매월|매년|매번|마다|선호|편이|뜻"
)
_JUST_NOW = (
    r"\b(?:today|yesterday|this (?:morning|afternoon|evening)|last night|right now|at the moment)\b|오늘|어제|방금|지금"
)
_LONG_AGO = r"\bin (?:19|20)\d\d\b|\byears? ago\b|(?:19|20)\d\d년에|\d년 전에"
_TICKET = (
    r"(?:\b(?:ticket|issue|task|bug)|티켓|이슈) ?#?(\d{1,9})(?!\d| ?[개건장]| of )|(?<!\d)(\d{1,9})번 ?(?:티켓|이슈)"
)
_HASH = r"(?<![\w&])#(\d{1,5})(?![\da-z])"
_NOT_A_TICKET = (
    r"(?:\b(?:room|apt|apartment|unit|suite|flat|locker|bus|line|route|gate|seat|desk|office|box|building|jersey|shirt"
    r"|number|spot|space|bay|lot|channel|colou?r|my|our|rule|rank(?:ed)?)|사물함|버스|등번호|번호|좌석|자리|색상?)"
    r"(?:\.| is|[은는이가])? ?#\d+|\b(?:is|are|am) #1\b"
)
_STATUS = (
    r"\b(?:done|finished|fixed|closed|merged|deployed|blocked|stuck|started|working|waiting|pending|progress|review"
    r"|complete[d]?|resolved|reopened|open|ready|left|remaining|half|halfway|almost|needs?|failing|passing|assigned)\b"
    r"|\d ?%|완료|끝|진행|작업|막[혔힘혀]|해결|수정|배포|머지|병합|닫|대기|남[았음]|절반|거의|시작|리뷰|검토|고[쳤치]"
)
_WORK = (
    r"\b(?:tickets?|tasks?|bugs?|fix|refactor\w*|migration|deploy\w*|release|build|tests?|feature"
    r"|implement\w*|draft|report"
    r"|patch|branch|endpoint|page|module|script|slides|homework|assignment|chapter|docs|api|ci|login|dashboard)\b"
    r"|\b(?:step|phase|milestone) \d|\bv\d+\.\d"
    r"|티켓|작업|버그|리팩[터토]링|마이그레이션|배포|빌드|테스트|구현|기능|초안|보고서|브랜치|과제|숙제|단계|수정"
)
_STAGE = (
    r"\b(?:(?:is|are|was|were|am|i'm|got|been) (?:now |still |finally )?(?:done|finished|complete[d]?|fixed|merged"
    r"|deployed|blocked|stuck|waiting|in review)|(?:i|we)(?:'ve| have| just)* (?:finished|fixed|merged|deployed|pushed"
    r"|completed|implemented|closed|shipped|released)"
    r"|(?:currently|still|i'm|i am|we're|we are) (?:working on(?! (?:\w+ ){1,3}team)|fixing|debugging|stuck))\b"
    r"|\d (?:done|finished|complete)\b|\bnever (?:finished|ran)\b|\bwent (?:out|live)\b|\bhalf of\b.* today"
    r"|^(?:finished|fixed|merged|deployed|pushed|completed|implemented|working on)\b"
    r"|\b(?:wrapped up|rolled (?:back|out)|left to do|ready for review|(?:not|n't) (?:done|finished|started) yet)\b"
    r"|남았|올렸|완료|끝[냈났냄남]|마[쳤침]|고[쳤침]|(?:수정|배포|구현|해결)(?:했|됐|함|됨)|막[혔힘혀]"
    r"|[는업정현포성] ?중(?:이|입|\W*$)|끝\W*$|다 ?(?:썼|했)"
)
_HOW_IT_IS_DONE = (
    r"\b(?:is|are) (?:deployed|done|merged) (?:by|in|on|to|via|with|from|through|using) (?!staging|prod|main|master)"
)
_PASSED = (
    r"\b(?:tests?|builds?|ci|checks|pipeline|deploy(?:ment)?) (?:(?:is|are|all|now|finally|went) )*"
    r"(?:pass(?:ed|ing|es)?|green|succeeded)(?: now| again| on \w+)?\W*$"
    r"|(?:테스트|빌드|ci)[가는를도]? (?:다 |모두 |전부 )?(?:통과|성공)(?:했|함|됨|됐|\W*$)"
)
_PARTWAY = (
    r"\b(?:half(?:way)?|almost|nearly|mostly|\d+ ?%) (?:done|finished|complete|through)\b|\bin progress\b"
    r"|(?:\b(?:i'm|i am|we're|we are) |^)(?:still |currently )?(?:debugging|refactoring|halfway) (?!is\b)"
    r"|\b(?:almost|nearly) ready\b|^(?:still|only) (?:\w+ ){1,3}(?:left|to (?:fix|do|go|write))\b"
    r"|^(?:i |we )?(?:finally )?got (?:\w+ ){1,3}working\b|\b(?:is|are|still|i'm|we're) waiting (?:on|for)\b"
    r"|(?:고치|만드|쓰|짜|돌리|기다리)는 ?중(?:이|입|\W*$)|기다리고 있|[개장쪽] 남[음았]"
    r"|(?:절반|반쯤|거의|\d ?%)\S* (?:정도 |다 )?(?:완료|끝|진행|했)|진행 ?중(?:이|입|\W*$)"
)
_PULL_REQUEST = (
    r"(?<![a-z])(?:pr|mr|pull request|merge request|풀 ?리퀘(?:스트)?) ?(?:[#!-]|no\.? ?|number "
    r"|번호[는은]? ?)?(?:is )?#?\d+"
    r"(?![\d:.]*\d?(?: ?(?:k[gm]|lbs?|min|개|건|명)|:))"
    r"|(?:pr|풀 ?리퀘)[은는이가] .*(?:머지|승인|리뷰)\S* ?(?:안 )?(?:됐|중|받았)|\d번 ?(?:pr|풀 ?리퀘)"
    r"|/(?:pull|merge_requests)/\d"
    r"|(?:\bcommit|커밋) (?=[a-f]*\d)[\da-f]{7,40}(?![\da-z])"
)
_ONE_PULL_REQUEST = (
    r"\b(?:the|my|our|that) (?:pr|pull request) (?:is|was|got|has been|needs) (?:\w+ )?"
    r"(?:merged|approved|open|closed|waiting|ready|review)|\b(?:opened|merged|sent) (?:a|the|my) (?:pr|pull request)\b"
    r"|(?:pr|풀 ?리퀘(?:스트)?)[을를이가]? ?(?:올렸|올림|열었|머지[했됐됨함]|리뷰 ?(?:대기|중))"
)
_SYSTEM = (
    r"\b(?:server|site|website|api|build|ci|tests?|deploy\w*|pipeline|database|db|bot|app|service|job|script|feed|login"
    r"|staging|prod|production|request|connection|wi-?fi|network|endpoint|github|discord|calendar|dashboard|install)\b"
    r"|\b(?:buttons?|sync|backup|printer|disk)\b|버튼|배치|동기화|백업|프린터"
    r"|스테이징|서버|사이트|빌드|테스트|배포|파이프라인|디비|봇|앱|서비스|스크립트|로그인|요청|연결|네트워크"
    r"|와이파이|대시보드|api|ci"
)
_FAILING = (
    r"\b(?:(?:is|are|was|were|went|been) (?:still |currently )?(?:down|broken|red|unreachable|offline)|fail(?:ed|ing|s)"
    r"|crash(?:ed|ing|es)|tim(?:ed|ing|es) out|broke|(?:not|isn't|aren't|stopped) (?:working|responding|loading)"
    r"|(?:don't|doesn't|won't) (?:work|load|start)\W*$|(?:full|jammed|slow) (?:right now|at the moment|today|again)"
    r"|(?:return\w*|throw\w*|threw|giv\w+|gave|got|getting) (?:me )?(?:an? )?(?:http )?"
    r"(?:[45]\d\d\b(?! [a-z]+s\b)|errors?))"
    r"|실패|다운[됐되이]|죽었|터졌|깨졌|먹통|깨[져짐]|안 ?(?:눌[려림]|열[려림])"
    r"|(?<!면 )(?<!면)(?<!면은 )안 ?[돼됨된]|(?:오류"
    r"|에러|장애|타임아웃)[가이]? ?"
    r"(?:계속 )?(?:[나났남난떠뜨뜬떴]|발생)"
)
_FAILING_NOW = (
    r"\b(?:(?:is|are|keeps?) (?:still )?(?:failing(?! (?:a|my|his|her) )|crashing|timing out)"
    r"|rate[- ]limit(?:ed(?! to)| hit)"
    r"|won't (?:start|build|compile|load|connect|boot)|(?:push|request|payment) (?:was|got) (?:rejected|declined)"
    r"|hit (?:the|a) rate limit|(?:got|getting|saw|seeing) (?:an? )?(?:\w+ )?(?:error|exception|timeout)s?)\b"
)
_RAW_ERROR = (
    r"traceback \(most|(?-i:\b[A-Z]\w+(?:Error|Exception)\b|\bE(?:CONN\w+|NOENT|ACCES|TIMEDOUT)\b)|segmentation fault"
    r"|connection (?:refused|reset)|permission denied|no space left"
    r"|\b(?:http|error) [45]\d\d\b|\b[45]\d\d ?(?:error\b|에러|오류)|안 ?(?:떠|뜬다|켜[져짐])\S*$|거부[됐됨]"
)
_REMINDER = (
    r"^(?:please )?(?:remind me|to-?do\b|don'?t forget (?!that|i\b|my\b|we\b)|need (?!to\b)|let's (?:move|meet|push"
    r"|reschedule))|야지\W*$|야 ?[하되]는데\W*$|^(?:할 ?일|투두) ?:|리마인드|잊지 ?말고"
    r"|(?:라고|하게) 알려 ?(?:줘|주세요)"
)
_ERRAND = (
    r"(?:call|phone|buy|send|e-?mail|mail|pay|submit|book|reserve|renew|pick up|drop off|hand in|finish|fix|order"
    r"|return"
    r"|cancel|reply|text|ask|review|check|update|bring|print|clean|water|(?:re)?schedule|take out|file|sign|collect"
    r"|confirm|prepare|upload|install|replace|back up|follow up|fill (?:in|out)|invite|ping|charge|wash|pack|register"
    r"|apply|top up|refill|grab|rotate|restart|upgrade|set up)\b"
)
_OBLIGED = (
    r"\b(?:(?:needs?|have|has|got|going|plan|planning|supposed) to|must|should|will|i'll|we'll|gotta) "
    rf"(?!be\b)\w|^(?:to |please )?(?:{_ERRAND}|(?:get|make|take|write|read|do|go|meet|visit|tell|move|put|run) )"
)
_PLAIN_ERRAND = (
    r"^(?:to )?(?:buy|pick up|drop off|hand in|renew|submit|pay(?! attention)|order|reschedule|refill|follow up) "
    rf"|^(?:(?:(?:i|we) )?(?:still |really )?(?:need|have|forgot) )?to {_ERRAND}|^(?:i )?(?:gotta|must) {_ERRAND}"
)
_BARE_ERRAND = (
    rf"^(?:please )?(?!ask|check|reply|confirm){_ERRAND} (?:the|my(?! \w+ (?-i:[A-Z]))|our|an?|some|mom|mum|dad"
    rf"|(?-i:[A-Z]\w+) (?:about"
    rf"|back))\b"
    r"|^(?:ask|tell) (?-i:[A-Z]\w+) (?:about|to|for|if|whether)\b"
)
_FROM_NOW_ON = (
    r"\b(?:before|after|unless|when|if|only|first|instead|from now on|as|format)\b|앞으로|[때전후]에?는? |[으하되이]면 "
)
"""An order with a condition is a rule."""
_STATEMENT = (
    r"^(?!to\b|i\b|we\b|need\b)\w+ (?:\w+ ){0,3}(?:is|are|meets?|comes|starts|happens?|matters?|goes|ends)\b|^취미"
    r"|\b(?:20\d\d)년 \d+월까지"
)
"""In "Book club meets on Thursday" the first word only looks like an order."""
_OBLIGED_KO = (
    r"야 ?(?:해|함|돼|한다|된다|합니다|겠|지)|(?:[가-힣](?<![얘야학경감모일])기|할 ?것|살 ?것|갱신|제출|결제|납부"
    r"|전화|신청|예약|반납"
    r"|예정\S*|(?:거|게)(?:야|예요|요)|기로 했\S*|[해아어내] ?(?:줘|주세요))\W*$"
)
_ERRAND_KO = (
    r"(?:(?:^| )(?:사|사 ?[오와가]|내)|(?:제출|전화|예약|갱신|수정|반납|신청|결제|납부|주문|취소|연락|답장|송금|청소"
    r"|교체|정리)[하해]"
    r"|보내|고[치쳐]|맡[기겨]|신고[하해]|(?:택배|세탁물) 찾아?)(?:기|야 ?\S+|[할낼] 것)\W*$|(?:예약|주문|취소"
    r"|결제)해 ?(?:줘"
    r"|주세요)\W*$"
)
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day\b"
_NEAR_DAY = (
    rf"\b(?:today|tonight|tomorrow|(?:this|next) (?:morning|afternoon|evening|week|weekend|{_WEEKDAY}))\b"
    r"|\bin (?:an hour|\d+ (?:minutes|hours))\b|오늘(?![날의])|내일|모레|이따|(?:이번|다음) ?주(?![소제])"
)
_SOON = (
    rf"{_NEAR_DAY}|\b(?:later|asap|soon|(?:by|before|on|for) (?:{_WEEKDAY}|noon|\d\d?(?!\d)|the \d))"
    rf"|(?:요일|주말|월 ?\d+일)까지"
    rf"|[월화수목금토일]요일에 "
)
_APPOINTMENT = (
    r"\b(?:meeting|appointment|call|deadline|due|dentist|doctor|haircut|interview|exam|flight|demo|presentation"
    r"|(?:lunch|dinner|coffee) with)\b|회의|미팅|약속|예약|마감|면접|시험|발표|치과|병원|출장|회식"
)
_ONE_APPOINTMENT = (
    rf"\bi(?: have|'ve got) an? (?:\w+ ){{1,2}}(?:on {_WEEKDAY}|at \d)|\bappointment (?:is )?on {_WEEKDAY}"
    rf"|^\w+ (?:on )?{_WEEKDAY},? (?:at )?\d|^\S요일 (?:\S+ )?\d+시에? \S+$"
)
_FOR_NOW = (
    rf"{_NEAR_DAY}|\b(?:yesterday|last night|right now|until (?:{_WEEKDAY}|noon))\b"
    r"|어제|어젯밤|방금|아까|지금 .*(?:중이|에 있|공항|밖|병원|카페)|잠깐|잠시"
)
_MOOD = (
    r"(?:^|\b(?:i'm|i am|i feel|feeling|we're|we are) )(?:(?:so|very|really|a bit|a little|pretty|kind of|still) )*"
    r"(?:(?:tired|exhausted|sleepy|hungry|thirsty|bored|sick|unwell|stressed|annoyed|hungover|cold|busy|sad|angry"
    r"|nervous|swamped|great|awful|better)(?: out)?\W*$|running late|stuck in traffic|on (?:my|our"
    r"|the) way|heading (?:home|out|to)"
    r"|(?:at|on) the (?:airport|station|gym|shop|store|dentist|hospital|train|bus)(?: with .+)?\W*$|in a meeting"
    r"|out for lunch)"
    r"|\bi(?: have|'ve got) a (?:\w+ )?(?:headache|cold|fever|hangover|sore throat)\b"
    r"|\b(?:train|flight|bus) (?:is|was|got) (?:delayed|cancell?ed|late)|\b(?:i'm|we're|ran) out of \w+\W*$|연착"
    r"|(?:몸|컨디션)이? (?:좀 )?안 좋|밖에 [비눈]|\bit(?:'s| is) (?:rain|snow)ing\b"
    r"|^(?:(?:나는?|저는?|난|너무|좀|진짜|많이|완전) )*(?:피곤[해하합]|배 ?고[파프픕]|졸[려리립]|심심[해하]|바[빠쁘]"
    r"|짜증 ?[나난]"
    r"|(?:머리|배|목)[가이]? (?:좀 |너무 )?아[파프]|감기에? 걸렸|기분이? (?:안 )?(?:좋|나[빠쁘]|별로)"
    r"|비가? (?:와|온다))\S*$"
    r"|(?:가는|오는|먹는|출근|퇴근|이동|회의|운전|식사) ?(?:중|길)(?:이[야에다]|입|\W*$)"
)
_LASTING = (
    r"\b(?:(?:as of|from|since|starting) (?:today|tomorrow|yesterday|this|next)|birthday|anniversary|born|married"
    r"|engaged"
    r"|mov(?:ed|ing) (?:to|in)|lives?|living|works? (?:at|for)|joined|adopted|graduated|promoted|diagnosed|retired|quit"
    r"|became|turned \d+|switched|changed|new|bought an?|(?:signed|started) \w+|likes?|loves?|favou?rite|uses?"
    r"|allergic)\b"
    r"|부터|생일|기념일|태어났|결혼|이사|이직|입사|퇴사|입양|졸업|승진|진단|바[꿨뀌]|끊었|샀|새 |살[아고]|산다|삽니"
    r"|다[녀니닌]"
    r"|취미|특기|꿈은|목표는|좋아[해하합]|[쓰하]고 있|알레르기"
)
"""What happened today may hold from now on."""
_UNTRIED = (
    r"\b(?:(?:might|may|could) be (?:worth|useful|good|a good|an option|interesting|better)|worth "
    r"(?:a look|a try|trying"
    r"|checking|looking)|(?:looks|seems|sounds) (?:promising|interesting|useful)|(?:maybe|perhaps) "
    r"(?:\w+ ){0,2}(?:try|use"
    r"|switch|adopt)|(?:should|might|could) (?:try|look into|check out|evaluate)|(?:considering|thinking (?:of|about))"
    r" (?:using|trying|adopting|switching)|haven'?t (?:tried|tested|verified|checked) (?:it|this|that)|unverified"
    r"|(?:is|as) a (?:possible )?candidate(?! for (?:mayor|president|office|the (?:doc|deg)\w+))"
    r"|not (?:yet )?(?:tried|tested|verified))\b"
    r"|\b(?:i|we) (?:could|might) (?:use|adopt|switch)\b|^i (?:heard|read somewhere)\b"
    r"|\b(?:want|like|meaning) to try\b|^(?:someone|a (?:friend|colleague)) (?:recommended|suggested)|써 ?보고 싶"
    r"|추천하[더던]|보면 좋을|[다대]고 (?:하던데|하더라|들었)"
    r"|(?:괜찮아|좋아|유용해|쓸 ?만해) ?보[여인임입]|(?:써|해|검토해|도입해|살펴) ?볼 ?(?:만|까)"
    r"|도입.{0,6}(?:검토|고려|고민)"
    r"|(?<!박사 )(?<!선거 )후보(?:[야다임]|로|입니|예요|\W*$)|미검증|아직.{0,12}(?:안 ?[써해] ?봤|검증)"
)
_BY_GRAMMAR: tuple[tuple[Reason, str], ...] = (
    (
        "error",
        r"\b(?:crash|fail|broke|died|hung|froze|freez|drop|hang|stall|tim(?:ed|ing) out)\w* again\b"
        r"|\bkeep getting (?:an? )?[45]\d\d|\bkeeps (?:dropping|freezing|hanging|restarting|disconnecting|dying"
        r"|throwing)"
        r"|\b(?:isn't|aren't|is not|are not|stopped) (?:arriving|sending|syncing|updating|showing|coming|connecting"
        r"|running)"
        r"|\b(?:is|are) (?:still )?(?:down|unreachable)(?: again)?\W*$"
        r"|\bcan(?:'t|not) (?:connect|log ?in|ssh)"
        r"|\bran out of (?:memory|disk|space)|(?:또|계속|자꾸|갑자기) .*(?:죽|멈[춰췄춘]|끊[겨겼긴]|터[져졌]|튕"
        r"|꺼[져졌]|[45]\d\d)"
        r"|안 (?:들어오|오|가|되|뜨|열리|보이|올라가)고 있|(?:접속|연결|실행|설치|전송|업로드"
        r"|결제)[이가]? 안 ?[돼됨된]",
    ),
    (
        "progress",
        r"\b\w+ of (?:the )?\w+ .*\bso far\b|(?:\bnot|n't) (?:been )?(?!married)(?:\w+ed|sent|done|written"
        r"|ready) .*yet\W*$|\b(?:half|a third|two thirds|most) of the \w+ (?:is|are) (?:written"
        r"|done)"
        r"|^(?:i|we)(?:'ve| have) (?:written|done|moved|read|migrated|covered) (?:about |only )?(?:half|most"
        r"|\w+ (?:thirds?|of))"
        r"|^(?:(?:i|we)(?:'ve| have)? )?just (?:pushed|sent|wrote|ran|uploaded|submitted|added|updated|restarted"
        r"|tested)\b"
        r"|\b(?:is|are) (?:now )?(?:finished|done) but\b"
        r"|\b(?:is with|is out|sent)\b.* for (?:review|comments|approval|sign-?off)\W*$|\bawaiting\b"
        r"|다 ?썼고|(?:절반|반쯤|반 정도|\d ?%) .*(?:[했겼썼났]|읽었)[어다음]"
        r"|아직 .*(?:[안못] ?\S*[했됐났냈왔]|남)"
        r"|(?:대기|검토|확인|정리|테스트) ?중(?:이[야에다]\S*|입니다)?\W*$|방금 .*[했렸냈][어다음]"
        r"|만 \S+면 끝",
    ),
    (
        "candidate",
        r"^(?:apparently|supposedly|rumou?r has it|people say)\b"
        r"|\b(?:could|might|may) (?:be an? (?:\w+ )?fit|work for|help|replace)"
        r"|[하좋낫르][대다]더라|(?:[하좋낫르]|괜찮)대요?\W*$|[을일할될]지도 (?:몰라|모르)"
        r"|(?:나을|좋을|맞을|괜찮을) (?:것 같|듯)",
    ),
    (
        "todo",
        r"^i owe \w+ an? |^(?:pick|choose|find|get|make|write|draft|arrange|organi[sz]e|plan) (?:an?"
        r"|the) .*\b(?:for the|(?:by|before) the \d)"
        r"|야겠[다어네]\S*$|(?:[가-힣]{2}하|[려아어] ?[주보오]|받|찾|잡|챙기)기\W*$|\d일 전에 .*야 ?[돼해함]",
    ),
    (
        "moment",
        r"\bfor the (?:next (?:\w+ )?(?:hours?|minutes|days)|rest of the (?:day|week))\b|\bunder the weather\b"
        r"|\b(?:be right back|brb|back in \d+)\b|(?:비울|올|갈|다녀올|잘)게요?\W*$"
        r"|^(?:\S+[이가] )?너무 (?:춥|덥|추워|더워|시끄럽)\S*$",
    ),
)
"""Tense, aspect and hearsay say that a thing is passing or unchecked, whatever it is about."""
_PERSONAL = (
    r"(?-i:\bI\b)(?![/.])|^i\b|\b(?:my|me|mine|myself|birthday|salary|allergic|allergy|diagnos\w+|medication|pregnant"
    r"|divorc\w+|home address|lives (?:in|at)|wife|husband|girlfriend|boyfriend)\b"
    r"|(?:^| )(?:나는|난|내가|내|나의|저는|전|제가|제|저의) |생일|연봉|월급|알레르기|복용|임신|이혼"
    r"|집 ?주소|아내|남편|[여남]자 ?친구"
)


def judge(text: str, *, for_desk: bool = False) -> Refusal | None:
    """None when it may be remembered. The desk's memories are read by everyone, so they hold nothing personal."""
    if holds_secret(text):
        return Refusal("secret")
    text = unicodedata.normalize("NFKC", text).replace("’", "'").strip()
    is_habit = _has(_HABIT, text) and not any(_has(sign, text) for sign in (_TICKET, _PULL_REQUEST, _JUST_NOW))
    refusal = None if is_habit else _passing(text)
    return refusal or (Refusal("personal") if for_desk and _has(_PERSONAL, text) else None)


def _has(pattern: str, text: str) -> bool:
    return re.search(pattern, text, re.IGNORECASE) is not None


def _passing(text: str) -> Refusal | None:
    if _has(_PULL_REQUEST, text) or _has(_ONE_PULL_REQUEST, text):
        return Refusal("pull_request", _ticket_in(re.sub(_PULL_REQUEST, "", text, flags=re.IGNORECASE)))
    ticket = _ticket_in(text)
    if ticket is not None:
        return Refusal("progress", ticket)
    if _has(_LONG_AGO, text):
        return None
    if _has(_RAW_ERROR, text) or _has(_FAILING_NOW, text) or (_has(_SYSTEM, text) and _has(_FAILING, text)):
        return Refusal("error")
    at_a_stage = _has(_WORK, text) and _has(_STAGE, text) and not _has(_HOW_IT_IS_DONE, text)
    if at_a_stage or _has(_PARTWAY, text) or _has(_PASSED, text):
        return Refusal("progress")
    if _has(_UNTRIED, text):
        return Refusal("candidate")
    if _is_errand(text):
        return Refusal("todo")
    if _has(_MOOD, text):
        return Refusal("moment")
    if _has(_LASTING, text):
        return None
    signs: list[tuple[Reason, str]] = [*_BY_GRAMMAR, ("moment", _FOR_NOW)]
    return next((Refusal(reason) for reason, sign in signs if _has(sign, text)), None)


def _ticket_in(text: str) -> int | None:
    if named := re.search(_TICKET, text, re.IGNORECASE):
        return int(named[1] or named[2])
    bare = re.search(_HASH, re.sub(_NOT_A_TICKET, "", text, flags=re.IGNORECASE), re.IGNORECASE)
    return int(bare[1]) if bare and (_has(_STATUS, text) or _has(_WORK, text)) else None


def _is_errand(text: str) -> bool:
    if _has(_REMINDER, text) or (_has(_NEAR_DAY, text) and _has(_APPOINTMENT, text)):
        return True
    if _has(_ONE_APPOINTMENT, text) and _has(_APPOINTMENT, text):
        return True
    if _has(_STATEMENT, text):
        return False
    if _has(_SOON, text) and not _has(_LASTING, text) and (_has(_OBLIGED, text) or _has(_OBLIGED_KO, text)):
        return True
    return not _has(_FROM_NOW_ON, text) and any(_has(each, text) for each in (_PLAIN_ERRAND, _BARE_ERRAND, _ERRAND_KO))
