import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.core.errors import BadInput
from dawnpost.desk.transfer import memory_file, seen

A, B = "https://example.org/a", "https://github.com/acme/b"
RECORDS = [{"title": "A", "url": A, "status": "watch"}, {"name": "acme/b", "state": "Applied"}]
FILES = [
    json.dumps(RECORDS),
    f"// Exported by my bot\n{json.dumps(RECORDS, indent=1)}",
    json.dumps({"name": "my bot", "version": 2, "items": RECORDS}),
    "\n".join(map(json.dumps, RECORDS)),
    json.dumps({A: "watching", "acme/b": {"status": "applied", "stars": 3}}),
    json.dumps({"watch": [A], "seen": [A, B], "applied": {B: "2026-03-01"}}),
    f"My list\n\nTitle;Link;Status\nA;{A};watch\nB;{B};applied\n",
    f"| 이름 | 상태 |\n|---|---|\n| [A]({A}) | 관심 |\n| acme/b | 적용 |\n",
    f"# Seen\n## Watching (1)\n- [A]({A}): worth a look\n## Applied\n* acme/b\n",
    f"```csv\nurl,status\n{A},watch\n{B},applied\n```\n",
    f"{A},watch\n[applied] B <{B}>\n",
]


@pytest.mark.parametrize("text", FILES)
def test_each_form_gives_the_same_links_and_statuses(text):
    entries, skipped = seen.read(text)

    assert [(each.url, each.status) for each in entries] == [(A, "watch"), (B, "applied")]
    assert [each.text for each in skipped] == (["stars"] if "stars" in text else [])


def test_an_unclear_entry_is_left_out_with_its_reason():
    entries, skipped = seen.read(f"title,url,status\nA,{A},watch\nAgain,{A}/,applied\nB,{B},maybe\nC,,watch\n")

    assert [each.title for each in entries] == ["A", "B"]
    assert [each.why.key for each in skipped] == ["imports.two_statuses", "imports.no_link"]


MEMORIES = """---
title: Memory
---
# About me
- I live in **Busan**.
- I prefer short answers, with the
  conclusion first.
- Allergic to:
  - peanuts
- [ ] Buy milk
<!-- a comment -->
§
The lab's server is called `atlas`.
저는 커피를 마시지 않아요.

Tools
-----
| What | Which |
|---|---|
| Editor | Vim |

```sh
make deploy
```
"""


def test_a_memory_file_is_cut_into_statements():
    statements, skipped = memory_file.read(MEMORIES)

    assert statements == [
        "I live in Busan.",
        "I prefer short answers, with the conclusion first.",
        "Allergic to: peanuts",
        "The lab's server is called atlas.",
        "저는 커피를 마시지 않아요.",
        "Tools: Editor: Vim",
    ]
    assert [each.text for each in skipped] == ["Buy milk", "make deploy"]


@given(st.lists(st.sampled_from("\n".join([*FILES, MEMORIES]).split("\n")) | st.text(max_size=5), max_size=8))
def test_any_lines_are_read_or_refused(lines):
    assert all(each and "\n" not in each for each in memory_file.read("\n".join(lines))[0])
    with suppress(BadInput):
        assert all(each.url.startswith("https://") for each in seen.read("\n".join(lines))[0])
