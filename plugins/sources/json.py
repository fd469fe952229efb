"""The `json` source: what a script wrote to a file, serves at a URL or prints."""

from pathlib import Path

from dawnpost.core.errors import BadInput, Phrase, SourceError
from dawnpost.core.facts import Harvest
from dawnpost.plugins.location import Located, read_located, read_payload
from dawnpost.plugins.payload import Payload
from dawnpost.plugins.processes.commands import run_command
from dawnpost.plugins.protocols import SourceKind, SourceRequest
from dawnpost.plugins.web import SIZE_LIMIT

_PARSER = "dawnpost.plugins.parsers.script_output:parse"
_LONGEST = 300
"""No source may take longer; its own `timeout_seconds` usually ends the command first."""


class JsonOptions(Located, kw_only=True):
    command: tuple[str, ...] = ()
    cwd: Path | None = None
    env: dict[str, str] = {}

    def __post_init__(self) -> None:
        if [self.path is not None, self.url is not None, bool(self.command)].count(True) != 1:
            raise BadInput("script.one_place")
        if not self.command:
            super().__post_init__()


async def read(options: JsonOptions, request: SourceRequest) -> Harvest | None:
    args = request.first_day.isoformat(), request.last_day.isoformat(), request.zone.key, request.private
    if not options.command:
        return await read_located(options, request, _PARSER, *args, dated=True, paged=True)
    folder = options.cwd or request.folder
    done = await run_command(
        options.command, cwd=folder, env=options.env, timeout=_LONGEST, limit=SIZE_LIMIT, whole=True
    )
    if done.status:
        raise SourceError("script.exit", program=Path(options.command[0]).name, status=done.status)
    return await read_payload(Payload(done.stdout), request, _PARSER, *args)


plugin = SourceKind("json", JsonOptions, read, caveat=Phrase.of("script.caveat"))
