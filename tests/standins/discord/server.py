"""The HTTP side: reads, logs and validates each request, applies its fault, and answers as Discord does."""

import json
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil
from traceback import format_exc

from aiohttp import web

from tests.standins.discord.faults import Faults
from tests.standins.discord.limits import payload_problems
from tests.standins.discord.messages import V2, text_of
from tests.standins.discord.schema import schema_problems
from tests.standins.discord.world import ApiError, InvalidPayload

PREFIX = "/api/v10"
MOST_V2_BYTES = 10_170


@dataclass
class Request:
    """One call by the bot. `status` stays None until it is answered, and for ever if it is dropped."""

    route: str
    method: str
    path: str
    params: dict
    query: dict
    payload: dict | list | None = None
    files: dict = field(default_factory=dict)
    status: int | None = None

    def id(self, name):
        return int(self.params[f"{name}_id"])


def check(payload):
    if problems := payload_problems(payload):
        raise InvalidPayload(*problems)


def check_message(payload, files, editing=None):
    """Checks the message as it would stand: an edit keeps the V2 flag, and whatever it does not name."""
    if editing:
        flags = (payload.get("flags") or 0) | (editing.data["flags"] & V2)
        payload = {key: editing.data[key] for key in ("content", "components", "embeds", "attachments")} | payload
        payload["flags"] = flags
    check(payload)
    if (payload.get("flags") or 0) & V2 and len(text_of(payload).encode()) > MOST_V2_BYTES:
        raise ApiError(0)
    if not (files or any(payload.get(key) for key in ("content", "components", "embeds", "attachments"))):
        raise InvalidPayload("Cannot send an empty message")


class Server:
    def __init__(self, world, gateway, routes, token, validate):
        self.log, self.invalid = [], []
        self.routes = {handler.__name__ for _, _, handler in routes}
        self.faults = Faults(self.routes, world.clock)
        self._world, self._token, self._validate = world, token, validate
        app = web.Application(client_max_size=25 << 20)
        app.router.add_get("/gateway", gateway.serve)
        app.router.add_get("/attachments/{id}/{name}", self._attachment)
        for method, path, handler in routes:
            app.router.add_route(method, PREFIX + path, partial(self._serve, path, handler))
        app.router.add_route("*", "/{rest:.*}", self._unknown)
        self._runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)

    async def start(self):
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self._world.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    async def stop(self):
        for connection in self._runner.server.connections:
            if connection.transport:
                connection.transport.abort()
        await self._runner.cleanup()

    async def _attachment(self, http):
        content = self._world.attachments.get(http.match_info["id"])
        return web.Response(status=404 if content is None else 200, body=content)

    async def _unknown(self, http):
        self.invalid.append(f"{http.method} {http.path}: the stand-in has no such route")
        return _response(404, {"message": "404: Not Found", "code": 0})

    async def _serve(self, template, handler, http):
        path = http.path.removeprefix(PREFIX)
        request = Request(handler.__name__, http.method, path, dict(http.match_info), dict(http.query))
        await _read_body(http, request)
        self.log.append(request)
        fault = self.faults.take(request)
        respond = partial(self._respond, template, handler, request, http.headers.get("Authorization"))
        response = respond() if not fault or fault.stored else None
        self._world.changed()
        if fault and fault.kind == "drop":
            http.transport.abort()
            return web.Response()
        if fault and fault.kind == "status":
            response = _response(fault.status, fault.body)
        elif fault:
            await fault.released.wait()
        response = respond() if response is None else response
        request.status = response.status
        self._world.changed()
        return response

    def _respond(self, template, handler, request, authorization):
        if "_token}" not in template and authorization != f"Bot {self._token}":
            return _response(401, {"message": "401: Unauthorized", "code": 0})
        try:
            validate = self._validate and request.payload is not None
            if validate and (problems := schema_problems(request.method, template, request.payload)):
                raise InvalidPayload(*problems)
            # Storing fills in a payload, and the log should show it as it was sent.
            body = handler(replace(request, payload=deepcopy(request.payload)))
        except ApiError as error:
            return _response(error.status, {"message": error.message, "code": error.code})
        except InvalidPayload as error:
            self.invalid.extend(f"{request.route}: {problem}" for problem in error.args)
            errors = {"_errors": [{"code": "INVALID", "message": problem} for problem in error.args]}
            return _response(400, {"message": "Invalid Form Body", "code": 50035, "errors": errors})
        except Exception:
            self.invalid.append(f"{request.route}: the stand-in could not handle it\n{format_exc()}")
            return _response(400, {"message": "400: Bad Request", "code": 0})
        return web.Response(status=204) if body is None else _response(200, body)


async def _read_body(http, request):
    if http.content_type == "multipart/form-data":
        async for part in await http.multipart():
            if part.name == "payload_json":
                request.payload = json.loads(await part.read())
            else:
                request.files[part.filename] = bytes(await part.read())
    elif body := await http.read():
        request.payload = json.loads(body)


def _response(status, body):
    # discord.py wants no charset in the type, and takes a 429 without Via for a ban by Cloudflare.
    headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    if status == 429:
        headers["Retry-After"] = str(ceil(body["retry_after"]))
        headers["X-RateLimit-Scope"] = "global" if body["global"] else "user"
        headers |= {"X-RateLimit-Global": "true"} if body["global"] else {}
    return web.Response(status=status, body=json.dumps(body).encode(), headers=headers)
