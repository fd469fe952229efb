"""How long a search takes among one user's 100,000 messages, imported and searched by the product's own functions.

    python -m benchmarks.search [--messages N] [--embeddings [FOLDER]]

The messages are made up, with word frequencies that follow Zipf's law. With `--embeddings`, every query goes through
the model, but the messages share the vectors of the first 500, with noise: embedding them all would take long, and
their values do not change the time.
"""

import argparse
import asyncio
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median, quantiles

from benchmarks.locomo import embeddings_table
from benchmarks.made_up import LANGUAGES, writer
from dawnpost import settings
from dawnpost.core.assistant.transcripts import PastMessage
from dawnpost.core.people import Actor
from dawnpost.core.time import system_clock
from dawnpost.desk.memory import history, meaning, retrieval
from dawnpost.state.search import vectors
from dawnpost.wiring import open_desk

USER = Actor(1)


async def fill_vectors(desk):
    import numpy as np

    await meaning.waiting(desk)
    made = 0
    async for count in meaning.embed(desk):
        if (made := made + count) >= 500:
            break
    real = np.array([np.frombuffer(each.vector, np.int8) for each in await vectors.after(desk.db.read, "e1", 0)])
    dice = np.random.default_rng(1)
    while batch := await vectors.unembedded(desk.db.read, 5000):
        rows = dice.choice(real, len(batch)) + dice.integers(-3, 4, (len(batch), real.shape[1]), np.int8)
        async with desk.db.transaction() as sql:
            await vectors.add(sql, zip(batch, map(bytes, rows), strict=True))


async def time_queries(desk, label, kinds):
    await retrieval.search_history(desk, USER.id, USER.id, "warm up")
    for kind, queries in kinds.items():
        times, busy = [], []
        for query in queries:
            start, spent = time.perf_counter(), time.process_time()
            await retrieval.search_history(desk, USER.id, USER.id, query)
            times.append(1000 * (time.perf_counter() - start))
            busy.append(1000 * (time.process_time() - spent))
        wall, cpu = (f"{median(each):5.1f} / {quantiles(each, n=20)[-1]:5.1f}" for each in (times, busy))
        print(f"{label:10} {kind:14} p50 / p95 in ms: elapsed {wall}, processor {cpu}", flush=True)


async def measure(language, count, embeddings):
    write, first = writer(language), datetime(2023, 1, 1, tzinfo=UTC)
    length = {"en": 22, "ko": 12}[language]
    messages = [
        PastMessage(
            str(n), str(n // 22), ("user", "assistant")[n % 2], first + timedelta(minutes=12 * n), write(length)
        )
        for n in range(count)
    ]
    kinds = {
        "questions": [write(length // 3 + 1) for _ in range(200)],
        "common words": [write(4, among=20) for _ in range(100)],
        "a paragraph": [write(100) for _ in range(50)],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "dawnpost.toml")
        path.write_text(f'timezone = "UTC"\n{embeddings_table(embeddings)}', encoding="utf-8")
        async with open_desk(settings.load(path, {}), system_clock) as desk:
            start = time.perf_counter()
            async for _ in history.import_messages(desk, USER, messages):
                pass
            print(f"{language}: {count} messages imported in {time.perf_counter() - start:.0f} s", flush=True)
            del messages
            await time_queries(desk, f"{language} words", kinds)
            if embeddings is not None:
                await fill_vectors(desk)
                await time_queries(desk, f"{language} hybrid", kinds)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--messages", type=int, default=100_000)
    parser.add_argument("--embeddings", nargs="?", const="", metavar="FOLDER")
    options = parser.parse_args()
    for language in LANGUAGES:
        asyncio.run(measure(language, options.messages, options.embeddings))


if __name__ == "__main__":
    main()
