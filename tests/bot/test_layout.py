"""Any document fits Discord's limits, loses nothing, and shows outside text as it was typed."""

import asyncio
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from dawnpost.bot import layout, markdown
from dawnpost.core.documents import Button, Choice, Document, File, Menu, Row, Section
from dawnpost.core.markup import link
from tests.standins.discord import payload_problems

awkward = st.lists(st.sampled_from([*"a가😀*_`|<@#>-[]()\\ \n", "@everyone", "1. ", "https://x.org/a_b"])).map("".join)
long_text = st.builds(lambda text, times: "x" + text * times, awkward, st.sampled_from([1, 1, 400]))
button = st.builds(Button, long_text, st.just("today"))
menu = st.builds(lambda label: Menu(label, "duty", (), tuple(Choice(label, str(n)) for n in range(30))), long_text)
row = st.builds(Row, long_text.map(Markup.escape), st.lists(button | menu, max_size=7).map(tuple), st.booleans())


def texts_of(component):
    if component["type"] == 10:
        yield component["content"]
    for child in component.get("components", ()):
        yield from texts_of(child)


@given(st.lists(row, max_size=12))
def test_any_document_makes_valid_messages_that_hold_all_its_text(rows):
    async def payloads():
        return [view.to_components() for view in layout.views(Document(Markup("T"), [Section(None, rows)]))]

    messages = asyncio.run(payloads())
    for components in messages:
        assert payload_problems({"flags": 1 << 15, "components": components}) == []
    shown = "".join(text for components in messages for text in texts_of(components[0]))
    assert [shown.count(letter) for letter in "가😀"] == [sum(r.text.count(letter) for r in rows) for letter in "가😀"]


@given(awkward.filter(lambda text: "http" not in text))
def test_taking_the_escapes_off_gives_the_text_as_typed(text):
    escaped = markdown.escape(text)
    assert re.sub(r"\\(.)", r"\1", escaped, flags=re.DOTALL) == text
    assert not re.search(r"[*_`|\[<]", re.sub(r"\\.", "", escaped, flags=re.DOTALL))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (Markup.escape("<b>not bold</b> <@300>"), r"\<b>not bold\</b> \<@300>"),
        (Markup.escape("[bank](https://evil.example/a_b)"), r"\[bank\](<https://evil.example/a_b>)"),
        (Markup.escape("# big\n-# small\n> quote\n1. item"), "\\# big\n\\-# small\n\\> quote\n1\\. item"),
        (Markup.escape("#14 at 09:30:00"), "#14 at 09:30:00"),
        (link("Plain", "https://x.org/a(b)"), "[Plain](<https://x.org/a%28b%29>)"),
        (link("a](https://evil.example)", "https://x.org"), r"a\](<https://evil.example>) [»](<https://x.org>)"),
        (link("Script", "javascript:alert(1)"), "Script"),
    ],
)
def test_outside_text_cannot_become_formatting(text, shown):
    assert "".join(markdown.pieces(text)) == shown


@given(st.lists(st.text(max_size=6), max_size=3), st.integers(0, 9))
def test_a_custom_id_gives_back_its_arguments(args, repeat):
    assert layout.unpack_custom_id(layout.pack_custom_id("job.run", args, repeat)) == ("job.run", tuple(args))


@given(st.text())
def test_another_program_s_custom_id_is_not_ours(text):
    assert layout.unpack_custom_id("x" + text) is None


@pytest.mark.parametrize(("name", "kind"), [("a.png", 12), ("IMG_1.JPG", 12), ("a.webp", 12), ("a.png.pdf", 13)])
async def test_a_picture_is_shown_and_another_file_is_offered(name, kind):
    [view] = layout.views(Document(None, [], files=(File(name, b"x"),)))
    assert [child["type"] for child in view.to_components()[0]["components"]] == [kind]
