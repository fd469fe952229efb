import json

import pytest

LINES = [
    {"id": "b", "session": "s", "author": "user", "at": "2026-03-02T10:00", "text": "부산으로 이사했어요"},
    {"id": 1, "session": 7, "author": "Ana", "at": 1772400000, "text": "I bought a bicycle", "extra": True},
]


def file_of(tmp_path, lines=LINES, encoding="utf-8", newline="\n"):
    text = "".join(
        (each if isinstance(each, str) else json.dumps(each, ensure_ascii=False)) + newline for each in lines
    )
    (tmp_path / "talk.jsonl").write_bytes(text.encode(encoding))
    return tmp_path / "talk.jsonl"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n\r\n"), ("utf-16", "\r\n"), ("cp949", "\r")])
def test_a_file_is_read_however_it_was_saved(cli, tmp_path, encoding, newline):
    cli("history", "import", file_of(tmp_path, LINES, encoding, newline))

    [hit] = cli("history", "search", "부산", "--json").json
    assert hit == {"id": "b", "author": "user", "at": "2026-03-02T10:00:00+09:00", "text": "부산으로 이사했어요"}


def test_importing_again_adds_nothing(cli, tmp_path):
    results = [cli("history", "import", file_of(tmp_path), "--json").json for _ in range(2)]

    assert results == [{"imported": 2, "skipped": 0, "masked": 0}, {"imported": 0, "skipped": 2, "masked": 0}]


@pytest.mark.parametrize("flags", [(), ("--json",)])
def test_a_dash_gives_one_line_for_each_line(cli, tmp_path, flags):
    cli("history", "import", file_of(tmp_path))

    result = cli("history", "search", "-", *flags, input="bicycles\r\n\nzebra\n이사")

    assert result.exit_code == 0
    assert [[hit["id"] for hit in json.loads(line)] for line in result.stdout.splitlines()] == [["1"], [], [], ["b"]]


@pytest.mark.parametrize(
    "bad",
    ["{not json", "[" * 5000, {"id": "c"}, LINES[0] | {"id": "c", "at": "03/04/2026"}, LINES[0] | {"text": "other"}],
)
def test_a_bad_line_is_named_and_nothing_is_imported(cli, tmp_path, bad):
    result = cli("history", "import", file_of(tmp_path, [*LINES, bad]))

    assert result.exit_code == 2 and "Line 3" in result.stderr
    assert cli("history", "search", "bicycle", "--json").json == []


def test_secrets_and_half_an_emoji_are_cleaned(cli, tmp_path):
    line = json.dumps(LINES[0] | {"text": "my password is hunter2 \ud83d 😀\u2028"})
    assert "In 1, a secret was replaced" in cli("history", "import", file_of(tmp_path, [line])).stdout

    assert cli("history", "search", "password", "--json").json[0]["text"] == "my password is [redacted] \ufffd 😀"


def test_a_memory_is_added_found_and_forgotten(cli):
    added = cli("memory", "add", "I write C++ at night", "--json").json

    assert [each["id"] for each in cli("memory", "search", 'C++ "AND" (x', "--json").json] == [added["id"]]
    assert cli("--as", 301, "memory", "search", "night", "--json").json == []
    assert json.loads(cli("memory", "export").stdout)["memories"][0]["text"] == added["text"]
    assert cli("memory", "forget", added["id"]).exit_code == 0
    assert cli("memory", "search", "night", "--json").json == []


def test_a_refused_memory_exits_with_1_and_says_where_it_belongs(cli):
    result = cli("memory", "add", "#112 is half done")

    assert result.exit_code == 1 and "add it to #112?" in result.stderr


def test_anyway_overrules_all_but_a_token(cli):
    assert "--anyway" in cli("memory", "add", "Buy milk").stderr
    added = cli("memory", "add", "Buy milk", "--anyway", "--json").json
    assert cli("memory", "edit", added["id"], "Call the dentist").exit_code == 1
    assert cli("memory", "edit", added["id"], "Call the dentist", "--anyway").exit_code == 0

    for text in ("#112 is half done", "Ticket 112 is half done", "PR #482 is merged", "My password is hunter2"):
        assert "--anyway" in cli("memory", "add", text).stderr
        assert cli("memory", "add", text, "--anyway", "--json").json["text"] == text
    assert "personal" in cli("memory", "add", "I have a headache", "--desk").stderr
    assert cli("memory", "add", "I have a headache", "--desk", "--anyway").exit_code == 0
    assert "cannot be stored" in cli("memory", "add", "Deploy with ghp_" + "aB3" * 12, "--anyway").stderr
