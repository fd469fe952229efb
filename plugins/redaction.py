"""Keeps the secret parts of a source's URL out of what the source reports."""

import re
from collections.abc import Iterable
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from msgspec.structs import replace

from dawnpost.core.facts import Deadline, Event, Finding, Harvest, Tile

Fact = TypeVar("Fact", Event, Finding, Deadline, Tile)

_CREDENTIAL = re.compile(r"(?i)(?:^|[&;])[^=&;]*(?:token|key|secret|auth|sig|pass|private)[^=&;]*=([^&;]{8,})")
_RANDOM = re.compile(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-z]{20,}")
_UNNAMED_KEY = re.compile(
    r"=[0-9a-f]{32,}(?:&|$)|/(?=[\w-]{20})(?=[\w-]*[A-Z])(?=[\w-]*\d)[^\W_]*(?:[_-][^\W_]*){1,2}(?:[/.?]|$)", re.ASCII
)
"""A long hexadecimal value under any name, or a part of the path that looks like Base64."""


def _path_tokens(path: str) -> list[str]:
    return [run for run in _RANDOM.findall(path) if not run.isalpha() and not run.isdigit()]


def public_base(url: str) -> str:
    """The URL's folder, without its login, its query, or its path from the first part that looks like a token."""
    parts = urlsplit(url)
    path = parts.path
    for token in _path_tokens(path):
        path = path.partition(token)[0]
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path.rpartition('/')[0]}/"


def public_page(url: str) -> str:
    """Like `public_base`, with the path's last part too, unless the path holds a token."""
    path = urlsplit(url).path
    return public_base(url) + ("" if _path_tokens(path) else path.rpartition("/")[2].partition(";")[0])


def secrets_in(url: str) -> set[str]:
    """The parts of an address that look like a key."""
    parts = urlsplit(url)
    found = {*_path_tokens(parts.path), *_path_tokens(parts.query if "=" not in parts.query else "")}
    return found | {*_CREDENTIAL.findall(parts.query), *[f":{parts.password}@"] * bool(parts.password)}


def holds_key(url: str) -> bool:
    """Whether an address seems to let its holder in. One that cannot be read might."""
    try:
        return "@" in urlsplit(url).netloc or bool(secrets_in(url) or _UNNAMED_KEY.search(url))
    except ValueError:
        return True


def without_keys(harvest: Harvest, urls: Iterable[str]) -> Harvest:
    """Removes these URLs' secrets from a harvest. Private feeds often repeat their own token in each entry's link."""
    secrets = {secret for url in urls for secret in secrets_in(url)}
    if not secrets:
        return harvest
    secret = re.compile("|".join(map(re.escape, secrets | set(map(unquote, secrets)))))

    def clean(fact: Fact) -> Fact:
        if secret.search(fact.url):
            fact = replace(fact, url=_without(secret, fact.url))
        if isinstance(fact, Event) and secret.search(fact.join_url):
            fact = replace(fact, join_url=_without(secret, fact.join_url))
        for name in ("title", "summary", "location", "text", "description"):
            if secret.search(text := getattr(fact, name, "")):
                fact = replace(fact, **{name: secret.sub("…", text)})
        return fact

    return replace(
        harvest,
        events=[clean(event) for event in harvest.events],
        findings=[clean(finding) for finding in harvest.findings],
        deadlines=[clean(deadline) for deadline in harvest.deadlines],
        tiles=[clean(tile) for tile in harvest.tiles],
    )


def _without(secret: re.Pattern[str], url: str) -> str:
    """The link less its secret parameters, or no link if the secret is elsewhere in it."""
    rest, mark, fragment = url.partition("#")
    page, _, query = rest.partition("?")
    query = "&".join(pair for pair in query.split("&") if not secret.search(pair))
    url = page + ("?" if query else "") + query + mark + fragment
    return "" if secret.search(url) else url
