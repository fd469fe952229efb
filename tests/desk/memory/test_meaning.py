"""Hybrid search through onnxruntime, on a model made here whose only knowledge is that a bike is a 자전거."""

import json

import numpy as np
import onnx
import pytest
from onnx import TensorProto, helper, numpy_helper

from dawnpost.core.search.nearness import Matrix, Nearness, pack
from dawnpost.core.settings.assistant import Embeddings
from dawnpost.cron import chores
from dawnpost.desk.memory import memories, retrieval
from dawnpost.desk.transfer import forgetting
from dawnpost.plugins.encoder import Encoder
from dawnpost.state import incidents
from tests.support.desks import THE_OWNER

WORDS = {"?": 0, "bike": 1, "자전거": 2, "cats": 3, "tea": 4, "chess": 5, "piano": 6}


def write_model(folder, width=32):
    folder.mkdir()
    table = np.random.default_rng(0).normal(size=(len(WORDS), width)).astype(np.float32)
    table[0], table[2] = 0, table[1]
    graph = helper.make_graph(
        [helper.make_node("Gather", ["table", "input_ids"], ["states"])],
        "words",
        [helper.make_tensor_value_info("input_ids", TensorProto.INT64, [1, None])],
        [helper.make_tensor_value_info("states", TensorProto.FLOAT, [1, None, width])],
        [numpy_helper.from_array(table, "table")],
    )
    onnx.save(
        helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 13)]), folder / "model.onnx"
    )
    tokenizer = {
        "version": "1.0",
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": WORDS, "unk_token": "?"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer), encoding="utf-8")
    return f'[memory.embeddings]\nfolder = "{folder.name}"\npooling = "mean"\n'


async def found(desk):
    return [each.text for each in await retrieval.search_memories(desk, THE_OWNER.id, "자전거")]


@pytest.fixture
async def desk(make_desk, tmp_path):
    desk = await make_desk(write_model(tmp_path / "model"))
    for text in ("I have cats", "I brew tea", "I play chess", "I own a piano", "I ride a bike"):
        await memories.remember(desk, THE_OWNER, text)
    return desk


async def test_meaning_is_searched_once_the_chore_has_run(desk):
    assert await found(desk) == []

    await chores.index_messages(desk)

    assert await found(desk) == ["I ride a bike"]


async def test_a_forgotten_memorys_vector_goes_and_a_new_ones_comes(desk):
    await chores.index_messages(desk)
    await found(desk)

    await forgetting.forget(desk, THE_OWNER, 5)
    assert "I ride a bike" not in await found(desk)
    await memories.remember(desk, THE_OWNER, "I sold a bike")
    await chores.index_messages(desk)

    assert await found(desk) == ["I sold a bike"]


async def test_another_model_embeds_everything_again(desk, make_desk, tmp_path):
    await chores.index_messages(desk)
    wider = await make_desk(write_model(tmp_path / "wider", 48))

    await chores.index_messages(wider)

    assert await found(wider) == ["I ride a bike"]


async def test_a_missing_model_is_reported_once_and_words_still_work(make_desk, clock):
    desk = await make_desk('[memory.embeddings]\nfolder = "nowhere"\n')
    await memories.remember(desk, THE_OWNER, "자전거를 자주 타요")

    await chores.index_messages(desk)
    await chores.index_messages(desk)

    [incident] = await incidents.since(desk.db.read, 0, clock().replace(year=2025), 10)
    assert incident.detail.key == "history.no_model"
    assert await found(desk) == ["자전거를 자주 타요"]


def test_the_nearest_of_many_vectors_survives_the_shortlist():
    dice = np.random.default_rng(0)
    rows = (dice.normal(size=(9000, 384)) + dice.normal(size=384)).astype(np.float32)
    rows /= np.linalg.norm(rows, axis=1, keepdims=True)
    packed = [pack(row) for row in rows]
    matrix = Matrix.of(range(8000, 9000), packed[8000:], Matrix.of(range(8000), packed[:8000]))

    assert [Nearness([matrix], rows[key] + rows[0] / 2, 1).best for key in (17, 8500)] == [[17], [8500]]


def test_a_query_is_read_only_so_far(tmp_path):
    write_model(tmp_path / "model")
    encode = Encoder(Embeddings(folder=tmp_path / "model", pooling="mean"))

    assert np.array_equal(encode("bike tea chess piano cats", 3), encode("bike tea cats"))
