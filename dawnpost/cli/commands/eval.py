"""`dawnpost eval`."""

import sys

import click
from msgspec.structs import asdict

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.assistant.usage import Usage
from dawnpost.core.documents import Document, Row, Section
from dawnpost.core.people import Actor
from dawnpost.desk.desk import Desk


@click.command("eval")
@on_desk
async def command(desk: Desk, actor: Actor) -> Output:
    """Score your model on a few questions. They are about the demo's sample desk, and code does the scoring.

    It spends from today's budget. Exit status 1 means that an answer missed something.
    """
    from dawnpost.demo import eval_cases, evaluation

    t, total, scores = desk.texts, len(eval_cases.CASES), []
    with click.progressbar(length=total, file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        async for score in evaluation.scores(desk, actor):
            scores.append(score)
            bar.update(1)
    passed, usage = sum(each.passed for each in scores), sum((each.usage for each in scores), Usage())
    summary = {"model": desk.settings.model.name, "passed": passed, "total": total, "usage": usage}
    cases = [asdict(each) | {"missed": [t.plain_phrase(why) for why in each.missed]} for each in scores]
    rows = [Row(t("eval.line", score=each)) for each in scores]
    document = Document(None, [Section(None, rows), Section(None, [Row(t("eval.summary", **summary))])])
    return Output(summary | {"cases": cases}, lambda: document, int(passed < total))
