import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.text import decode_text

KOREAN = 'title = "똠양꿍 가게에서 회의"\n'


@pytest.mark.parametrize("saved", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp949"])
def test_korean_is_read_however_it_was_saved(saved):
    assert decode_text(KOREAN.encode(saved)) == KOREAN


@pytest.mark.parametrize("word", ["café", "Größe", "INFORMAÇÃO", "Zoë’s “résumé” – 5 €", "£20", "Müller", "«Été»"])
def test_western_text_is_not_taken_for_korean(word):
    text = f"title,due\nAsk about {word} today,2026-03-09\n"
    assert decode_text(text.encode("cp1252")) == text


@pytest.mark.parametrize("text", ["회의", "팀 A", "API를 검토", "name = '홍길동'", "3층"])
def test_short_korean_is_not_taken_for_chinese(text):
    assert decode_text(text.encode("cp949")) == text


@pytest.mark.parametrize(("title", "name"), [("Новости", "koi8-r"), ("お知らせ", "Shift_JIS")])
def test_a_page_may_be_in_any_encoding_that_it_declares(title, name):
    page = f'<meta charset="{name}"><title>{title}</title>'
    assert decode_text(page.encode(name), among=None) == page


def test_a_stray_byte_does_not_spoil_korean_utf8():
    assert decode_text("회의실 예약 it".encode() + b"\x92s") == "회의실 예약 it\ufffds"


def test_korean_after_a_long_english_start_is_read():
    text = "an ordinary line\n" * 20_000 + KOREAN
    assert decode_text(text.encode()) == text


@given(st.binary())
def test_any_bytes_give_text_that_can_be_stored(data):
    for text in (decode_text(data), decode_text(data, among=None)):
        assert text.encode().decode() == text
