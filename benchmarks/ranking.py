"""How often the briefing's top three are on a liked subject after 20 marks, beside newest-first.

    python -m benchmarks.ranking [--readers 200]

Each made-up reader likes one subject of five. They mark the first 20 entries that they meet, watching those on
their subject and dismissing the others, and then get five mornings of 25 entries from three feeds.
"""

import argparse
import random
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from dawnpost.core.candidates import Candidate
from dawnpost.core.taste import Taste

SUBJECTS = {
    "en": (
        "tracing telemetry spans metrics observability dashboards latency collector sampling alerts logs profiler",
        "sourdough recipe oven flour baking noodles broth kitchen roast spices dough ferment",
        "league striker transfer goalkeeper match derby coach penalty stadium season referee midfield",
        "inflation bonds rates stocks earnings dividend currency recession bank mortgage investors tariff",
        "telescope orbit comet galaxy rocket lunar asteroid satellite nebula launch rover eclipse",
    ),
    "ko": (
        "장학금 등록금 수강신청 학점 기숙사 졸업 전공 휴학 교환학생 계절학기 논문 강의",
        "김치 찌개 레시피 반찬 국수 양념 요리 식당 된장 볶음 간식 재료",
        "야구 투수 홈런 감독 구단 타자 경기 우승 선발 연승 포수 리그",
        "금리 환율 주가 채권 물가 배당 은행 대출 투자 증시 관세 실적",
        "우주 위성 로켓 궤도 혜성 은하 망원경 발사 탐사 행성 일식 천문",
    ),
}
FILLER = {
    "en": "new why how guide year first big report week best change plan today notes inside future simple world "
    "review story update small lessons behind next real problem people study team city early hard better free open",
    "ko": "안내 오늘 올해 소식 정리 방법 이유 변화 계획 발표 최근 시작 결과 관련 주요 전망 분석 이야기 문제 사람 "
    "처음 다음 국내 세계 공개 확인 준비 가능 필요 기준 현장 기록 내년 지역 비교 핵심",
}
ENDINGS = {"en": ("",), "ko": ("", "", "을", "는", "에서", "의", "과")}
MARKS, MORNINGS, A_MORNING = 20, 5, 25
START = datetime(2026, 3, 9, tzinfo=UTC)


def entries(dice, language, count, day):
    """Entries with their subjects, one in five on each. One text in six also uses a word of another subject."""
    subjects = [each.split() for each in SUBJECTS[language]]

    def text(subject, own, others):
        chosen = dice.sample(subjects[subject], own) + dice.sample(FILLER[language].split(), others)
        chosen += [dice.choice(dice.choice(subjects))] * (dice.random() < 1 / 6)
        return " ".join(word + dice.choice(ENDINGS[language]) for word in dice.sample(chosen, len(chosen)))

    found_at, made = START + timedelta(days=day), {}
    for number, subject in enumerate(dice.sample([each % len(subjects) for each in range(count)], count), 1):
        candidate = Candidate(
            id=day * 100 + number,
            title=text(subject, 2, 4),
            summary=text(subject, 2, 12) if dice.random() < 0.5 else "",
            source=dice.choice("abc"),
            found_at=found_at,
            published=found_at - timedelta(minutes=dice.randrange(24 * 60)),
        )
        made[candidate] = subject
    return made


def measure(language, readers, *, dismisses=True):
    """The share of the top three that is on the liked subject: ranked, and newest first."""
    ranked = newest = 0
    for seed in range(readers):
        dice, liked = random.Random(seed), seed % len(SUBJECTS[language])
        met = entries(dice, language, MARKS, 0)
        marked = [
            replace(each, status="watch" if subject == liked else "dismissed")
            for each, subject in met.items()
            if dismisses or subject == liked
        ]
        for day in range(1, MORNINGS + 1):
            morning = entries(dice, language, A_MORNING, day)
            best = Taste(marked, list(morning)).best_first(list(morning))
            ranked += sum(morning[each] == liked for each in best[:3])
            newest += sum(morning[each] == liked for each in sorted(morning, key=lambda each: each.date)[-3:])
    return ranked / (readers * MORNINGS * 3), newest / (readers * MORNINGS * 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--readers", type=int, default=200)
    readers = parser.parse_args().readers
    for language in SUBJECTS:
        ranked, newest = measure(language, readers)
        watching, _ = measure(language, readers, dismisses=False)
        print(f"{language}: newest first {newest:.0%}, ranked {ranked:.0%}, with no dismissals {watching:.0%}")


if __name__ == "__main__":
    main()
