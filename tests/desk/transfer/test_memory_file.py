import pytest

from dawnpost.desk.transfer import memory_file


@pytest.mark.parametrize(
    ("text", "statements"),
    [
        (
            "# People\n## Ana (my sister)\n- Lives in Busan\n\nShe has a dog.\n"
            "## Ben ##\n- Lives in Bonn\n# Notes\n- I ski",
            [
                "People › Ana (my sister): Lives in Busan",
                "People › Ana (my sister): She has a dog.",
                "People › Ben: Lives in Bonn",
                "I ski",
            ],
        ),
        ("## Things I never want\n1. Meetings before 10", ["Things I never want: Meetings before 10"]),
        ("# MEMORY.md - Long-Term Memory\n## About me\n- I ski\n## Ana\n### Notes\n- Skis", ["I ski", "Ana: Skis"]),
        ("# Sam's memory\n## Preferences\n- I prefer tea\n- Aisle seats", ["I prefer tea", "Preferences: Aisle seats"]),
        ("# 메모\n## 내 정보\n- 서울에 살아\n## 동생\n- 부산에 살아", ["서울에 살아", "동생: 부산에 살아"]),
        ("Ana\n===\nWork\n---\n- Samsung", ["Ana › Work: Samsung"]),
        ("**Ana**\n- Skis\n\n__Ben__:\n- Rows\n\n---\n- I run", ["Ana: Skis", "Ben: Rows", "I run"]),
        ("- **Ana**\n  - Pets:\n    - A cat\n  - Skis\n- I run", ["Ana › Pets: A cat", "Ana: Skis", "I run"]),
        ("- **Ana**: lives in Busan", ["Ana: lives in Busan"]),
        ("- I live in Seoul\n\t- Since 2019", ["I live in Seoul", "I live in Seoul: Since 2019"]),
        ("Ana\n- Skis\n\nI run.\n- I row", ["Ana: Skis", "I run.", "I row"]),
        ("Ana:\nLives in Busan\nSkis\n\nI run", ["Ana: Lives in Busan", "Ana: Skis", "I run"]),
        ("Ana:\nLives in Busan\nBen:\nLives in Bonn", ["Ana: Lives in Busan", "Ben: Lives in Bonn"]),
        ("**Never deploy on Fridays**", ["Never deploy on Fridays"]),
        ("| Name | Allergy |\n|---|---|\n| Ana | Peanuts |", ["Name: Ana, Allergy: Peanuts"]),
    ],
)
def test_an_item_keeps_what_it_stands_under(text, statements):
    assert memory_file.read(text) == (statements, [])


def test_a_heading_with_nothing_under_it_is_named():
    statements, skipped = memory_file.read("# Notes\n## I am vegetarian\n## Misc\n")

    assert (statements, [each.text for each in skipped]) == ([], ["I am vegetarian"])
