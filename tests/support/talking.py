"""Conversations with the assistant, and a small model that does its background tasks as a test tells it."""

import re

from dawnpost.agent.context.question import Question
from dawnpost.agent.turn import Conversation, TurnOptions, run_turn
from dawnpost.core.people import DESK
from dawnpost.state import memories
from tests.support.desks import THE_OWNER

NOTHING = {"goal": "", "changed_files": [], "verified": [], "remaining": [], "decisions": [], "no_touch": []}


async def say(desk, text, actor=THE_OWNER, *, in_the_open=False, ticket=None, images=()):
    viewer = DESK if in_the_open else actor.id
    conversation = Conversation(f"ticket:{ticket}" if ticket else "dm", viewer, ticket)
    question = Question(actor=actor, viewer=viewer, text=text, ticket=ticket)
    return await run_turn(desk, question, TurnOptions(conversation=conversation, images=images))


async def texts(desk, actor=THE_OWNER, status="active"):
    return {each.text for each in await memories.with_status(desk.db.read, [actor.id], status)}


def on_disk(desk):
    return b"".join(path.read_bytes() for path in desk.db.path.parent.glob("dawnpost.db*"))


def task_of(request):
    """`facts`, `goal` or `summary`; None for a reply."""
    fields = request.body.get("output_config", {}).get("format", {}).get("schema", {}).get("properties", {})
    return next((name for name in ("facts", "goal", "summary") if name in fields), None)


def items_of(request):
    return dict(re.findall(r'<item id="(e\d+)"[^>]*>(.*?)</item>', request.prompt, re.DOTALL))


def fact(message, quote, text=None, replaces=()):
    link = {"subject": "", "relation": "", "object": ""}
    return {"message": message, "quote": quote, "text": text or quote, "replaces": list(replaces), **link}


def noticing(*quotes):
    """Reports each of the quotes wherever it is shown them, as an eager model would."""
    return lambda request: {
        "facts": [fact(key, quote) for key, text in items_of(request).items() for quote in quotes if quote in text]
    }


def behave(model, *, reply="OK.", facts=None, goal=NOTHING, summary=None):
    steps = {None: reply, "facts": facts or {"facts": []}, "goal": goal}
    steps["summary"] = summary or {"summary": "", "duplicates": []}

    def step(request):
        chosen = steps[task_of(request)]
        return chosen(request) if callable(chosen) else chosen

    model.otherwise = step


def calls(model, task):
    return [request for request in model.requests if task_of(request) == task]
