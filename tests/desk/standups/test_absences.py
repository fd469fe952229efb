from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.errors import BadInput
from dawnpost.core.standups import read_said
from dawnpost.desk import absences
from dawnpost.desk.sources import sources
from tests.standins.discord import MEMBER, OWNER
from tests.support.desks import THE_OWNER
from tests.support.mornings import Report

PEOPLE = f'[[people]]\nid = {MEMBER}\nnames = ["Mina", "조미나"]\n[[people]]\nid = {OWNER}\nnames = ["Sam"]\n'
HERS = """Vacation|OOO|Out of office|🌴 PTO|Day off|Off|Annual leave|Sick|Sick day|On leave|Away
Holiday in Spain|OOO - dentist
Vacation with Sam|Mina off|Mina's vacation|Family vacation|OOO (ask Sam)
휴가|연차|여름휴가|[연차] 조미나|병가|부재중|미나 휴가"""
HIS = "Sam OOO|OOO: Sam|Sam - PTO|Sam is out|Sam out|Sam (vacation)|[휴가] Sam|Sam away"
NOBODY_S = """Kick off|Offsite|Sign-off|Roll out|Away day|Plan vacation|Holiday party|Mom's vacation
Bob OOO|WFH|Half day PTO
School holidays|Back from vacation|Covering for Sam (PTO)
Leave feedback|오전 반차|휴가 신청
김부장님 휴가|3연차 보고|재택|Birthday"""


async def test_whose_absence_a_title_on_mina_s_calendar_is(make_desk, tmp_path):
    groups = {(MEMBER,): HERS, (OWNER,): HIS, (): NOBODY_S}
    expected = {title: users for users, titles in groups.items() for title in titles.replace("\n", "|").split("|")}
    days = {title: date.fromordinal(date(2026, 3, 9).toordinal() + at) for at, title in enumerate(expected)}
    calendar = Report(tmp_path / "c.json").write(events=[{"title": t, "start": str(day)} for t, day in days.items()])
    desk = await make_desk(PEOPLE + calendar.source(owner=MEMBER))
    await sources.refresh(desk, desk.settings.sources)
    found = {
        t: tuple([user for user in (MEMBER, OWNER) if await absences.on(desk, user, day)]) for t, day in days.items()
    }
    assert found == expected


async def test_only_whole_days_count_and_a_common_calendar_must_name_someone(make_desk, tmp_path):
    events = [
        {"title": "Mina OOO", "start": "2026-03-09T00:00+09:00", "end": "2026-03-11T00:00+09:00"},
        {"title": "Mina OOO", "start": "2026-03-11T09:00+09:00", "end": "2026-03-11T12:00+09:00"},
        {"title": "Vacation", "start": "2026-03-12"},
    ]
    desk = await make_desk(PEOPLE + Report(tmp_path / "c.json").write(events=events).source())
    await sources.refresh(desk, desk.settings.sources)
    days = [(user, day) for user in (MEMBER, OWNER) for day in range(8, 14)]
    assert [each for each in days if await absences.on(desk, each[0], date(2026, 3, each[1]))] == [
        (MEMBER, 9),
        (MEMBER, 10),
    ]


@pytest.mark.parametrize(
    ("until", "start", "days"),
    [
        ("until friday", "", (9, 13)),
        ("금요일까지", "내일부터", (10, 13)),
        ("friday", "16 march", (16, 20)),
        ("tomorrow", "tomorrow", (10, 10)),
        ("2026-03-01", "", None),
        ("2030-01-01", "", None),
        ("whenever", "", None),
    ],
)
async def test_typed_days(desk, until, start, days):
    if days is None:
        with pytest.raises(BadInput):
            await absences.announce(desk, THE_OWNER, OWNER, until, start)
    else:
        await absences.announce(desk, THE_OWNER, OWNER, until, start)
    assert [(each.first.day, each.last.day) for each in await absences.coming(desk, OWNER)] == [days] * bool(days)


def test_saying_that_nothing_blocks_is_no_blocker():
    typed = "None.\n-\nN/A\nno blockers today!\n딱히 없어요\n1. No access\n- 권한 없음\nNo access"
    assert read_said("", "", typed).blockers == ("No access", "권한 없음")


@given(st.text(), st.lists(st.text(st.characters(categories=["L", "P", "Zs"])), max_size=5))
def test_an_answer_that_is_sent_again_unchanged_is_the_same(text, blockers):
    said = read_said(text, text, "\n".join(blockers))
    assert read_said(said.done, said.next, "\n".join(said.blockers)) == said
