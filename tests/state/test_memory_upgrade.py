"""Memories as format 8 stored them, with its wider slots and its archiving."""

import gzip
import json
import sqlite3
from contextlib import closing

from dawnpost.core.memory.statements import gist
from dawnpost.desk.memory import memories, retrieval
from dawnpost.desk.transfer import forgetting
from dawnpost.state.database import FILE_NAME
from tests.state.formats import STORED
from tests.support.desks import THE_OWNER
from tests.support.talking import texts

LONG_AGO = "2025-01-01T00:00:00.000000+00:00"


def store(connection, text, status="active", form="fact", claims=None, replaces=()):
    blobs = [json.dumps(each).encode() for each in (claims or {}, [{"way": "said", "at": LONG_AGO}], replaces)]
    query = """INSERT INTO memories (text, gist, form, status, claims, provenance, replaces, confirmed_at,
        author, audience) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?9, ?9)"""
    return connection.execute(query, (text, gist(text), form, status, *blobs, LONG_AGO, THE_OWNER.id)).lastrowid


async def test_what_was_archived_unasked_is_found_again_and_old_slots_decide_nothing(tmp_path, make_desk):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / FILE_NAME).write_bytes(gzip.decompress(STORED[0].read_bytes()))
    with closing(sqlite3.connect(tmp_path / "data" / FILE_NAME)) as connection, connection:
        connection.execute("DELETE FROM memories")
        store(connection, "I am allergic to penicillin", "archived")
        denied = store(connection, "I play chess", "archived")
        connection.execute(
            "INSERT INTO dream_questions VALUES (NULL, 'stale', '', ?, '', ?, ?, ?)",
            (denied, "2025-05-01T00:00:00+00:00", "2025-05-02T00:00:00+00:00", THE_OWNER.id),
        )
        store(connection, "Call me only in emergencies", form="profile", claims={"name": "only in emergencies"})
        seoul = store(connection, "I live in Seoul", "superseded", claims={"home": "Seoul"})
        slack = store(connection, "We moved to Slack", claims={"home": "Slack"}, replaces=[seoul])

    desk = await make_desk()

    assert [each.text for each in await retrieval.search_memories(desk, THE_OWNER.id, "penicillin")] == [
        "I am allergic to penicillin"
    ]
    assert await texts(desk, status="archived") == {"I play chess"}
    assert (await memories.profile(desk, THE_OWNER.id)).name is None
    for text in ("Call me Sam", "I moved to Busan"):
        assert (await memories.remember(desk, THE_OWNER, text)).replaced == []
    await forgetting.forget(desk, THE_OWNER, slack)
    assert await texts(desk, status="superseded") == {"I live in Seoul"}
