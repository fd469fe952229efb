import re
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.bot import markdown
from dawnpost.core.assistant import citations, prose
from dawnpost.core.assistant.evidence import EvidenceItem

KNOWN = "https://example.org/post"


def shown(text):
    return "\n\n".join("".join(markdown.pieces(each)) for each in prose.paragraphs(text, [KNOWN]))


def item(number, origin, freshness="live"):
    at = datetime(2026, 3, 9, tzinfo=UTC)
    return EvidenceItem(
        id=f"e{number}", text="", origin=origin, captured_at=at, source="web", freshness=freshness, trust="local_state"
    )


@pytest.mark.parametrize(
    "text",
    [
        "**Bold**, *slanted*, ~~gone~~ and `a_b`",
        "### Today\n- one\n  - two\n1. first\n> quoted",
        "```python\nif a < b & c:\n\n    print('https://example.org/x')\n```",
        "**회의**는 #14 다음입니다",
    ],
)
def test_markdown_stays_markdown(text):
    assert shown(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"[the post]({KNOWN})", f"[the post](<{KNOWN}>)"),
        (f"See {KNOWN}.", f"See [example.org/post](<{KNOWN}>)."),
        (f"[the post]({KNOWN}?d=secret)", "the post"),
        ("![](https://example.net/secret.png)", "!\\[\\](`https://example.net/secret.png`)"),
        (f"{KNOWN}/secret", f"`{KNOWN}/secret`"),
        ("[https:/](x)/example.net/secret", "`https://example.net/secret`"),
        ("<@300> <user>300</user>", "\\<@300> \\<user>300\\</user>"),
        ("snake_case_name and 2 * 3 * 4", "snake\\_case\\_name and 2 \\* 3 \\* 4"),
        ("```\nnever closed", "```\nnever closed\n```"),
        ("| a | b |\n|---|---|", "```\n| a | b |\n|---|---|\n```"),
    ],
)
def test_only_known_addresses_link_and_nothing_else_is_let_through(text, expected):
    assert shown(text) == expected


PIECES = [
    "https://",
    "https:/",
    "/",
    "example.net/x",
    KNOWN,
    "[",
    "]",
    "(",
    ")",
    "`",
    "```",
    "**",
    "_",
    "\\",
    "\n",
    " ",
]


@given(st.lists(st.sampled_from([*PIECES, "<@300>", "\x00", "a"]), max_size=25).map("".join))
def test_no_made_up_address_and_no_mention_is_left_outside_code(text):
    outside_code = re.sub(r"\\.|```.*?```|`[^`]+`", " ", shown(text), flags=re.DOTALL).replace(f"(<{KNOWN}>)", "")

    assert not re.search(r"https://\w|<@", outside_code)


def test_citations_of_one_origin_share_a_mark_and_code_is_left_alone():
    evidence = [item(1, "work"), item(2, "work"), item(3, "#14")]

    cited = citations.resolve("A [e1][e2]. B [e3, e1, e9]. C [e9]. `x[e1]`", evidence)

    assert (cited.text, cited.sources) == ("A ¹. B ²˒¹. C. `x[e1]`", {"work": "¹", "#14": "²"})


@pytest.mark.parametrize(("reply", "stale"), [("A [e1]", []), ("A [e2]", ["lab"]), ("Nothing today", ["lab"])])
def test_a_reply_rests_on_what_it_cites_or_else_on_everything(reply, stale):
    evidence = [item(1, "work"), item(2, "lab", "stale")]

    assert [each.origin for each in citations.stale_grounds(citations.resolve(reply, evidence), evidence)] == stale
