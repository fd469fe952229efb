"""A post is done only when it is committed, pushed, green and live."""

import asyncio

from tests.standins.blog import CHECKS
from tests.support.desks import write_settings


def steps(blog, commit):
    """Takes each step, and gives what then holds the ticket open."""
    yield {"pushed": "is not on the remote's main", "ci": "No run has succeeded", "live": "HTTP 404"}
    blog.push()
    blog.ci(commit)
    yield {"ci": "still running", "live": "HTTP 404"}
    blog.ci(commit, "success")
    yield {"live": "HTTP 404"}
    blog.deploy()


async def test_by_command_line(cli, blog, tmp_path):
    write_settings(tmp_path, blog.tables())
    commit = blog.commit()

    def ticket(*args):
        return asyncio.to_thread(cli, "ticket", *args)

    await ticket("open", "Publish Day 3", "--commit", commit, *(f"--check={check}" for check in CHECKS))
    for reasons in steps(blog, commit):
        refused = await ticket("close", 1, "--json", "--report", "Wrote it")
        unmet = {
            each["check"].split()[0]: each["why"] for each in refused.json["results"] if each["outcome"] != "passed"
        }
        assert (refused.exit_code, refused.json["id"], refused.json["status"]) == (1, 1, "open")
        assert unmet.keys() == reasons.keys() and all(reasons[name] in unmet[name] for name in reasons)

    closed = await ticket("close", 1)
    _, local, outside, claimed = closed.stdout.split("\n\n")
    assert closed.exit_code == 0 and (await ticket("show", 1, "--json")).json["status"] == "done"
    assert local.startswith("Verified locally") and local.count("✅") == 1 and "built" in local
    assert outside.startswith("Verified outside") and outside.count("✅") == 3
    assert claimed.split() == ["Only", "claimed", "“Wrote", "it”"]


async def test_by_slash_command(start_bot, discord, blog):
    template = f'[[ticket_templates]]\nname = "post"\nchecks = {CHECKS}\n'
    await start_bot(blog.tables() + template)
    commit = blog.commit()
    await discord.slash("ticket open", title="Publish Day 3", template="post", commit=commit)

    async def close():
        answer = await discord.slash("ticket close", ticket=1)
        await discord.wait_for(lambda: "Checking" not in answer.text)
        return answer.text

    for reasons in steps(blog, commit):
        text = await close()
        assert f"stays open: {len(reasons)} of 4" in text and all(why in text for why in reasons.values())

    text = await close()
    assert "Closed #1" in text and text.index("Verified locally") < text.index("built") < text.index("Verified outside")
