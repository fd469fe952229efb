import pytest

from dawnpost.core.assistant import tags

ECHO = (
    '<think>Hm.</think><route>\ndomain agenda\n</route>\n<evidence_context>\n<item id="e3" origin="work" '
    'caveat="a &gt; b">Stand-up</item>\n</evidence_context>\n<question>\nWhen?\n</question>At 9.'
)


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        (ECHO, "Stand-up [e3] At 9."),
        (f"```xml\n{ECHO}\n```", "```xml Stand-up [e3] At 9. ```"),
        ("&lt;item id='e1'&gt;", "[e1]"),
        ("Reasoning.</think>Yes.", "Yes."),
        ("<ITEM>One</ITEM>", "One"),
        ("<it<item>em>One", "One"),
        ("A feed has an `<item>` for each entry", "A feed has an `<item>` for each entry"),
        ("1 < 2, <b>x</b>, <items> and <question mark>", "1 < 2, <b>x</b>, <items> and <question mark>"),
    ],
)
def test_the_packs_tags_are_taken_out(written, shown):
    assert " ".join(tags.without(written).split()) == shown


def test_no_draft_shows_a_part_of_a_tag():
    for end in range(len(ECHO)):
        assert not any(mark in tags.without(ECHO[:end]) for mark in ("<", ">", "=", "Hm"))
