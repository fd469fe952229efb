"""Has a model answer questions about the lab's desk, from the pack or from a plain dump, and judges them by code.

python -m benchmarks.answers pack|dump URL [--model NAME] [--tuning] [--keep FILE]

URL is any server that speaks chat completions. Its key, if it needs one, is read from MODEL_KEY.
"""

import argparse
import asyncio
import json
import os
import re
import ssl
import tempfile
import tomllib
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from benchmarks.answers import dump
from benchmarks.questions.desks import built, pack_of
from dawnpost.agent.apis import chat
from dawnpost.agent.apis.exchange import Prompt, Request
from dawnpost.agent.context import wording
from dawnpost.core.secrets import Secret
from dawnpost.core.settings.models import Server
from dawnpost.demo import judging

HERE = Path(__file__).parent
QUESTIONS = tomllib.loads((HERE / "questions.toml").read_text(encoding="utf-8"))
MAX_TOKENS = 64
SECONDS = 1800


@asynccontextmanager
async def lab():
    """The desk, and its dump."""
    plan = tomllib.loads((HERE.parent / "questions" / "lab.toml").read_text(encoding="utf-8"))
    with tempfile.TemporaryDirectory() as folder:
        async with built(plan, Path(folder)) as desk:
            yield desk, await dump.dump_of(desk, plan, desk.settings.discord.owners[0])


async def prompt_of(desk, dumped, way, asked):
    if way == "dump":
        return dump.prompt_of(dumped, asked["text"])
    pack = await pack_of(desk, asked)
    return Prompt(wording.system_prefix(desk, pack), (), wording.request_text(desk, pack), (), (), None)


async def answer(desk, server, prompt):
    connection = chat.Connection(desk.settings, server, ssl.create_default_context())
    connection.completions.create = partial(connection.completions.create, temperature=0)
    try:
        response = connection.request(Request(prompt, server.name, MAX_TOKENS, None))
        await response.read(lambda piece: None, SECONDS)
        return response.text
    finally:
        await connection.close()


def faults(asked, reply, prompt):
    given, text = f"{prompt.system}\n{prompt.text}", judging.plain(reply)
    return [
        *(["echoes"] if judging.echoes(reply, given) else []),
        *(f"invents {each}" for each in judging.invented(reply, f"{given}\n{asked['right']}")),
        *(f"lacks {each}" for each in asked["says"] if not judging.affirms(reply, each)),
        *(f"says {each}" for each in asked.get("never", []) if re.search(each, text)),
    ]


async def score(way, server, questions, keep):
    kept, right = json.loads(keep.read_text(encoding="utf-8")) if keep and keep.exists() else {}, 0
    async with lab() as (desk, dumped):
        for asked in questions:
            prompt = await prompt_of(desk, dumped, way, asked)
            if (reply := kept.get(asked["text"])) is None:
                reply = kept[asked["text"]] = await answer(desk, server, prompt)
                if keep:
                    keep.write_text(json.dumps(kept, ensure_ascii=False, indent=1), encoding="utf-8")
            found = faults(asked, reply, prompt)
            right += not found
            print(f"{'✗' if found else '✓'} {asked['text']} {'; '.join(found)}\n    {reply!r}", flush=True)
    print(f"From the {way}: {right} of {len(questions)} ({right / len(questions):.0%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("way", choices=["pack", "dump"])
    parser.add_argument("url")
    parser.add_argument("--model", default="local")
    parser.add_argument("--tuning", action="store_true", help="ask the questions that the wording may be tuned on")
    parser.add_argument("--keep", type=Path, help="save the answers here, and do not ask again for those that it has")
    given, key = parser.parse_args(), os.environ.get("MODEL_KEY")
    server = Server(name=given.model, api="chat", base_url=given.url, key=Secret(key) if key else None)
    asyncio.run(score(given.way, server, QUESTIONS["tuning" if given.tuning else "scored"], given.keep))


if __name__ == "__main__":
    main()
