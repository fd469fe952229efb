"""Scores whether the ContextPack holds what a question needs, on the desks of this folder. No model answers.

python -m benchmarks.questions [-v] [DESK...]
"""

import argparse
import asyncio
import re
import tempfile
import tomllib
from pathlib import Path

from benchmarks.questions.desks import built, pack_of


def judge(pack, asked):
    """What is wrong with the pack, the bytes of its evidence, and how many of those no pattern calls for."""
    texts = [" ".join(item.text.split()) for item in pack.evidence_items]
    lines = [*texts, *pack.current_state_summary.splitlines()]
    holds, wanted = asked.get("holds", []), [*asked.get("holds", []), *asked.get("fair", [])]
    faults = [f"lacks {each}" for each in holds if not any(re.search(each, line) for line in lines)]
    faults += [f"has {each}" for each in asked.get("never", []) if any(re.search(each, line) for line in lines)]
    faults += ["has evidence"] if asked.get("empty") and texts else []
    idle = [text for text in texts if not any(re.search(each, text) for each in wanted)]
    return faults, len("".join(texts).encode()), len("".join(idle).encode())


async def score(path, verbose):
    plan, right, total, idle = tomllib.loads(path.read_text(encoding="utf-8")), 0, 0, 0
    with tempfile.TemporaryDirectory() as folder:
        async with built(plan, Path(folder)) as desk:
            for asked in plan["questions"]:
                pack = await pack_of(desk, asked)
                faults, size, spare = judge(pack, asked)
                right, total, idle = right + (not faults), total + size, idle + spare
                if faults or verbose:
                    print(f"{asked['text']}  [{spare}/{size} B] {'; '.join(faults)}")
                if verbose:
                    print(*(f"    {each.text}" for each in pack.evidence_items), sep="\n")
    count = len(plan["questions"])
    print(f"{path.stem}: {right} of {count} from the pack ({right / count:.0%}), {idle / total:.0%} irrelevant")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("desks", nargs="*")
    parser.add_argument("-v", action="store_true", help="print each pack")
    given = parser.parse_args()
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        if not given.desks or path.stem in given.desks:
            asyncio.run(score(path, given.v))


if __name__ == "__main__":
    main()
