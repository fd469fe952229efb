import gzip
import os
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dawnpost.plugins.parsers import log_files
from dawnpost.plugins.parsers.log_lines import MOST_GROUPS, errors_in
from dawnpost.plugins.sources.logs import plugin
from tests.support.failures import fails_saying, sentence

NOW = datetime(2026, 3, 9, 7, 30, tzinfo=UTC)
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3\n    raise error: x\n'


def grouped(text, include=(), exclude=()):
    return [(each.text, each.count) for each in errors_in(text, include, exclude, NOW)]


class Log:
    """Each write is a minute after the last."""

    def __init__(self, path):
        self.path, self.cursor, self.time = path, None, NOW.timestamp() - 3600
        self.write("INFO started\n")
        self.read()

    def write(self, text, encoding="utf-8"):
        with self.path.open("ab") as file:
            file.write(text.encode(encoding))
        self.time += 60
        os.utime(self.path, (self.time, self.time))

    def read(self):
        lines = log_files.read(self.path, self.cursor, (), (), NOW)
        self.cursor, self.problems = lines.cursor, [sentence(each) for each in lines.problems]
        return [each.text for each in lines.errors]


@pytest.fixture
def log(tmp_path):
    return Log(tmp_path / "app.log")


@pytest.mark.parametrize(
    "line",
    [
        "2026-03-09 07:00:01,120 ERROR disk full",
        "[2026-03-09 07:00:01] [CRITICAL] disk full",
        "2026/03/09 07:00:01 [error] disk full",
        "Mar  9 07:00:01 host app[12]: error: disk full",
        "\x1b[31mFATAL\x1b[0m: disk full",
        '{"time": 1, "level": "error", "msg": "disk full"}',
        '{"level": 50, "msg": "disk full"}',
    ],
)
def test_common_formats_give_the_message(line):
    assert grouped(line) == [("disk full", 1)]


def test_a_line_that_only_mentions_errors_is_none():
    lines = ["INFO 0 errors", "INFO retry after ERROR: x", "GET /error.html 200", '{"level": "info", "error": null}']
    assert grouped("\n".join(lines)) == []


def test_errors_that_differ_in_numbers_and_ids_are_one_group():
    text = "ERROR job 7 (3fa85f64-5717) took 30s\nERROR disk full\nERROR job 812 (9c2e11ab-0d1e) took 31s"
    assert grouped(text) == [("job 812 (9c2e11ab-0d1e) took 31s", 2), ("disk full", 1)]


def test_a_traceback_is_one_error_with_its_last_exception():
    chain = f"{TRACEBACK}KeyError: 1\n\nDuring handling of the above exception, another\n\n{TRACEBACK}ValueError: bad\n"
    assert grouped(f"ERROR sync failed\n{chain}INFO on\n{TRACEBACK}OSError: full") == [
        ("sync failed — ValueError: bad", 1),
        ("OSError: full", 1),
    ]


def test_words_choose_other_lines_or_drop_some():
    assert grouped("2026-03-09 07:00:00 백업 실패\nERROR x", include=["실패"]) == [("백업 실패", 1)]
    assert grouped("ERROR healthcheck\nERROR real", exclude=["healthcheck"]) == [("real", 1)]


def test_secrets_in_a_line_are_not_repeated():
    [(text, _)] = grouped("ERROR GET https://me:pw@example.org/private/abc.ics?x=1 with password=hunter22")
    assert text == "GET https://example.org with password=[redacted]"


def test_a_flood_of_different_errors_is_still_counted():
    groups = grouped("\n".join(f"ERROR {'x' * length}" for length in range(1, 101)))
    assert len(groups) == MOST_GROUPS + 1 and sum(count for _, count in groups) == 100


@given(st.lists(st.sampled_from([*TRACEBACK.splitlines(), "ERROR", "{", '{"level": []}', "[]", " "]) | st.text()))
def test_a_damaged_line_hides_no_later_error(lines):
    assert "last" in grouped("\n".join([*lines, "INFO on", "ERROR last"]))[-1][0]


def test_each_error_is_read_once(log):
    log.write("ERROR one\n")
    assert (log.read(), log.read()) == (["one"], [])


@pytest.mark.parametrize("name", ["app.log.1", "app.log-20260309", "app.2026-03-09.log", "app.log.1.gz"])
@pytest.mark.parametrize("copied", [False, True])
def test_rotation_loses_and_repeats_nothing(log, name, copied):
    log.write("ERROR told\n")
    log.read()
    log.write("ERROR before\n")
    data = log.path.read_bytes()
    log.path.with_name(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    log.path.write_bytes(b"") if copied else log.path.unlink()
    log.write("INFO started again, with more text than the old file had\nERROR after\n")
    assert (log.read(), log.problems, log.read()) == (["before", "after"], [], [])


def test_two_rotations_between_reads_lose_nothing(log):
    for name, text in ("app.log.2", "first"), ("app.log.1", "second"):
        log.write(f"ERROR {text}\n")
        log.path.rename(log.path.with_name(name))
    log.write("ERROR third\n")
    assert log.read() == ["first", "second", "third"]


def test_a_rotation_out_of_reach_is_admitted(log):
    log.path.unlink()
    log.write("ERROR after\n")
    assert log.read() == ["after"] and "may be missing" in log.problems[0]


def test_a_backlog_past_the_limit_gives_its_end_and_says_so(log, monkeypatch):
    monkeypatch.setattr(log_files, "READ_LIMIT", 100)
    log.write("ERROR early\n" + "INFO x\n" * 50 + "ERROR late\n")
    assert log.read() == ["late"] and "not read" in log.problems[0]


def test_a_line_being_written_waits_for_its_end(log):
    log.time = NOW.timestamp() - 60
    log.write("ERROR hal")
    assert log.read() == []
    log.write("f\n")
    assert log.read() == ["half"]


@pytest.mark.parametrize(("mark", "encoding"), [("\ufeff", "utf-16-le"), ("\ufeff", "utf-8"), ("", "cp949")])
def test_windows_encodings_are_followed(log, mark, encoding):
    log.path.unlink()
    log.write(f"{mark}ERROR 연결 실패\r\n", encoding)
    assert log.read() == ["연결 실패"]
    log.write("ERROR 시간 초과\r\n", encoding)
    assert log.read() == ["시간 초과"]


def test_a_coloured_log_in_cp949_is_read(log):
    log.path.unlink()
    log.write("\x1b[31mERROR\x1b[0m 연결 실패\r\n", "cp949")
    assert log.read() == ["연결 실패"]


def test_the_first_read_leaves_out_old_errors(log):
    log.cursor = None
    log.write("2025-01-01 09:00:00 ERROR old\n2026-03-09 07:00:00 ERROR fresh\n")
    assert log.read() == ["fresh"]


async def test_the_source_keeps_earlier_errors_and_idles_on_an_unchanged_file(tmp_path, read_source):
    with fails_saying("app.log was not found"):
        await read_source(plugin, path="app.log")
    log = Log(tmp_path / "app.log")
    log.path.write_bytes(b"")
    harvest = await read_source(plugin, path="app.log")
    assert harvest.errors == harvest.problems == []
    for text in "one", "two":
        log.write(f"ERROR {text}\n")
        harvest = await read_source(plugin, harvest, path="app.log")
    assert [each.text for each in harvest.errors] == ["one", "two"]
    assert await read_source(plugin, harvest, path="app.log") is None
    assert await read_source(plugin, harvest, conditional=False, path="app.log") == harvest


async def test_a_loss_is_still_admitted_by_the_next_read(tmp_path, read_source):
    log = Log(tmp_path / "app.log")
    harvest = await read_source(plugin, path="app.log")
    log.path.unlink()
    for _ in range(2):
        log.write("INFO anew\n")
        harvest = await read_source(plugin, harvest, path="app.log")
        assert len(harvest.problems) == 1
