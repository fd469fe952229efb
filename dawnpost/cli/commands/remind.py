"""`dawnpost remind`."""

import click

from dawnpost.cli.running import Output, on_desk
from dawnpost.core.people import Actor, id_text
from dawnpost.core.settings.entries import LARGEST_ID
from dawnpost.desk.desk import Desk
from dawnpost.desk.jobs import jobs, reminders
from dawnpost.desk.panels import reminders as panels


@click.command("remind")
@click.argument("who", type=click.IntRange(1, LARGEST_ID))
@click.argument("what")
@click.argument("when")
@click.option("--role", is_flag=True, help="WHO is the id of a role, not of a member.")
@on_desk
async def command(desk: Desk, actor: Actor, who: int, what: str, when: str, role: bool) -> Output:
    """Remind a member or a role, by their own clock."""
    drafted = await reminders.draft(desk, actor, what, when, who, is_role=role)
    batch = await reminders.send(desk, actor, drafted.id)
    batch.left_out.extend(drafted.left_out)
    data = {
        "reminders": [
            {"name": job.name, "user": id_text(job.user), "next_run": jobs.next_run(desk, job)} for job in batch.copies
        ],
        "left_out": list(map(desk.texts.plain_phrase, batch.left_out)),
    }
    return Output(data, lambda: panels.receipt(desk, batch))
