import json
from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.errors import SourceError
from dawnpost.plugins.parsers.feeds import parse
from dawnpost.plugins.payload import Payload

RSS_1 = "http://purl.org/rss/1.0/"


def rss(*items):
    return f"<rss><channel><link>https://a.example/</link>{''.join(f'<item>{i}</item>' for i in items)}</channel></rss>"


def atom(entry):
    return f'<feed xmlns="http://www.w3.org/2005/Atom" xml:base="https://a.example/log/"><entry>{entry}</entry></feed>'


def json_feed(*items):
    return json.dumps({"version": "https://jsonfeed.org/version/1.1", "items": items})


def read(text, **words):
    return parse(Payload(text.encode()), **words)


def titles(harvest):
    return [finding.title for finding in harvest.findings]


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (rss("<title> Vec&lt;T&gt;\n and the &lt;b&gt; tag</title>"), "Vec<T> and the <b> tag"),
        (rss("<title><![CDATA[<b>Sale</b> &amp; it&#8217;s on]]></title>"), "Sale & it’s on"),
        (rss("<title>R&D: 1 < 2&nbsp;caf&eacute;\x08</title>"), "R&D: 1 < 2 café"),
        (rss("<media:title>Photo</media:title><title>Story</title>"), "Story"),
        (rss("<description>&lt;p&gt;No&lt;/p&gt;&lt;p&gt;title&lt;/p&gt;</description>"), "No title"),
        (atom("<title>&lt;b&gt;as typed&lt;/b&gt;</title>"), "<b>as typed</b>"),
        (atom('<title type="html">&lt;i&gt;a&lt;/i&gt; &amp;lt; b</title>'), "a < b"),
        (atom('<title type="xhtml"><div>a <em>&lt;b&gt;</em></div></title>'), "a <b>"),
        (atom("<source><title>Elsewhere</title></source><title>Own</title>"), "Own"),
        ('<a:feed xmlns:a="http://www.w3.org/2005/Atom"><a:entry><a:title>P</a:title></a:entry></a:feed>', "P"),
        ("\n<br /><b>Warning</b>: oops<br>" + rss("<title>After junk</title>") + "<p>more", "After junk"),
        ('<!DOCTYPE rss [<!ENTITY co "Acme">]>' + rss("<title>&co; news</title>"), "Acme news"),
        (f'<rdf:RDF xmlns:r="{RSS_1}"><r:channel/><r:item><r:title>R</r:title></r:item></rdf:RDF>', "R"),
        (json_feed({"id": 1, "title": "a <b> c"}), "a <b> c"),
        (json_feed({"title": "a, ]"}).replace("}]", ",},]"), "a, ]"),
        (rss("<title></title><link/><pubDate>9 Mar 2026</pubDate>"), "9 Mar 2026"),
    ],
)
def test_a_title_is_plain_text(text, title):
    harvest = read(text)
    assert (titles(harvest), harvest.problems) == ([title], [])


@pytest.mark.parametrize(
    ("text", "link"),
    [
        (rss("<link>\n /p?a=1&copy=2 </link>"), "https://a.example/p?a=1&copy=2"),
        (rss("<guid>https://a.example/1</guid>"), "https://a.example/1"),
        (rss('<guid isPermaLink="false">https://a.example/1</guid>'), ""),
        (rss("<title>A</title><link>javascript:x()</link>"), ""),
        (rss('<enclosure url="/1.mp3" type="audio/mpeg"><title>A</title>'), "https://a.example/1.mp3"),
        (atom('<link rel="edit" href="e"/><link type="text/xml" href="x"/><link href="../p"/>'), "https://a.example/p"),
        (json_feed({"id": "1", "external_url": "https://b.example/"}), "https://b.example/"),
    ],
)
def test_a_link_is_an_absolute_web_address_or_nothing(text, link):
    assert read(text).findings[0].url == link


def test_rss_1_has_its_items_beside_the_channel():
    text = """<rdf:RDF xmlns="http://purl.org/rss/1.0/"><channel><items><rdf:Seq/></items></channel>
        <item rdf:about="https://a.example/1"><title>One</title></item></rdf:RDF>"""
    assert [(each.title, each.url) for each in read(text).findings] == [("One", "https://a.example/1")]


@pytest.mark.parametrize(("declared", "saved"), [("euc-kr", "cp949"), ("utf-8", "utf-16"), ("iso-8859-1", "utf-8")])
def test_the_declaration_need_not_be_exact(declared, saved):
    text = f'<?xml version="1.0" encoding="{declared}"?>' + rss("<title>똠얌 소식</title>")
    assert titles(parse(Payload(text.encode(saved)))) == ["똠얌 소식"]


@pytest.mark.parametrize("text", ["<html><form>Sign in</form></html>", '{"error": 1}', f"<html>{rss()}</html>"])
def test_what_is_not_a_feed_fails(text):
    with pytest.raises(SourceError, match="not_a_feed"):
        read(text)


def test_a_blank_answer_is_not_an_empty_feed():
    with pytest.raises(SourceError, match=r"feed\.empty"):
        read(" \n")


def test_a_feed_that_wrongly_declares_utf8_is_read():
    text = '<?xml version="1.0" encoding="UTF-8"?>' + rss("<title>Новости</title>")
    assert titles(parse(Payload(text.encode("cp1251")))) == ["Новости"]


@pytest.mark.parametrize("text", [rss(), "<feed/>", json_feed()])
def test_a_feed_may_be_empty(text):
    assert (read(text).findings, read(text).problems) == ([], [])


@pytest.mark.parametrize(
    "text", [rss("<title>One</title>", "<title>Two</title>"), json_feed({"title": "One"}, {"title": "Two"})]
)
def test_a_feed_cut_anywhere_is_never_whole_and_has_no_half_entry(text):
    for end in range(len(text)):
        try:
            harvest = read(text[:end])
        except SourceError:
            assert end < text.index("Two")
        else:
            assert harvest.problems and titles(harvest) in (["One"], ["One", "Two"])


@pytest.mark.parametrize(
    "text",
    [
        rss("<title>One</title>", "<title>Open<link>x</link>", "<title>Two</title>"),
        rss("<title>One</title>", "<title>Open</title><item><title>Two</title>"),
        json_feed({"title": "One"}, None, {"title": "Two"}),
    ],
)
def test_one_bad_entry_hides_no_other(text):
    harvest = read(text)
    assert [title for title in titles(harvest) if title != "Open"] == ["One", "Two"]
    assert [problem.key for problem in harvest.problems] == ["feed.bad_entries"]


def test_an_entity_bomb_is_refused():
    entities = '<!ENTITY e0 "ha">' + "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    with pytest.raises(SourceError, match="entity_bomb"):
        read(f"<!DOCTYPE rss [{entities}]>" + rss("<title>&e12;</title>"))


def test_one_large_entity_used_often_is_refused():
    with pytest.raises(SourceError, match="entity_bomb"):
        read(f'<!DOCTYPE rss [<!ENTITY e "{"ha" * 5000}">]>' + rss(f"<title>{'&e;' * 5000}</title>"))


def test_an_answer_that_is_a_path_is_not_opened(tmp_path):
    (file := tmp_path / "private.xml").write_text(rss("<title>Private</title>"))
    with pytest.raises(SourceError, match="not_a_feed"):
        read(str(file))


def test_an_external_entity_is_not_loaded(tmp_path):
    (file := tmp_path / "private.txt").write_text("private")
    text = f'<!DOCTYPE rss [<!ENTITY e SYSTEM "{file.as_uri()}">]>' + rss("<title>&e;</title>")
    assert titles(read(text)) == ["&e;"]


def tracked(description):
    return read(rss(f"<title>A</title><description>{escape(description)}</description>")).findings[0].tracked


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("<p>Points: 12</p><p># Comments: 0</p>", "Points: 1,340 # Comments: 51"),
        ("A <b>big</b> step. 1 comment", "A big\n step. 3 comments"),
        ("공지 조회수 10 댓글 2개", "공지 조회수 99 댓글 15개"),
    ],
)
def test_markup_spacing_and_counters_are_no_change(before, after):
    assert tracked(before) == tracked(after)


def test_other_numbers_are_a_change():
    assert tracked("Due 3 March") != tracked("Due 4 March")


@pytest.mark.parametrize(
    ("word", "title", "found"),
    [
        ("AI", "She said so", False),
        ("ai", "AI가 쓴 글", True),
        ("agent", "On Agents", True),
        ("C++", "c++26 is here", True),
        ("C", "C++ and C#", False),
        ("open source", "Open-source tools", True),
        ("회의", "주간회의를 엽니다", True),
        ("차", "자동차", False),
    ],
)
def test_words_include_and_exclude(word, title, found):
    text = rss(f"<title>{title}</title>")
    assert bool(read(text, include=[word]).findings) is found
    assert bool(read(text, exclude=[word]).findings) is not found


@given(st.text("ab <>&\"'한/;]", min_size=1).filter(str.strip))
def test_a_text_title_comes_back_as_written(title):
    assert titles(read(atom(f"<title>{escape(title)}</title>"))) == [" ".join(title.split())]


PIECES = ["<item>", "</item>", "<title>", "</title>", "<link>//[", "</link>", "<![CDATA[", "]]>", "&#0;", "<", "a", '"']


@given(st.lists(st.sampled_from(PIECES)))
def test_any_damage_stays_within_its_entry_or_is_admitted(pieces):
    harvest = read(rss("<title>First</title>", "".join(pieces)))
    assert titles(harvest)[0] == "First" and all(titles(harvest))
