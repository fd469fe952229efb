"""Reads messages and modals as a user would see them."""

import re

EPHEMERAL, LOADING, SILENT, V2 = 1 << 6, 1 << 7, 1 << 12, 1 << 15
ROW, BUTTON, STRING_SELECT, TEXT_INPUT, SECTION, TEXT, FILE, CONTAINER, LABEL = 1, 2, 3, 4, 9, 10, 13, 17, 18
SELECTS = (STRING_SELECT, 5, 6, 7, 8)


def walk(components):
    """Every component of a tree, in reading order."""
    for component in components or ():
        yield component
        yield from walk(component.get("components"))
        yield from walk(component[key] for key in ("accessory", "component") if component.get(key))


def of_type(components, *types):
    return [component for component in walk(components) if component.get("type") in types]


def number(components):
    """Gives each component that has no id the next free one, as Discord does."""
    taken = {component.get("id") for component in walk(components)}
    free = (n for n in range(1, 1000) if n not in taken)
    for component in walk(components):
        component["id"] = component.get("id") or next(free)
    return components


def text_of(payload):
    parts = [payload.get("content"), *(part.get("content") for part in of_type(payload.get("components"), TEXT))]
    return re.sub("\u2060[\u200b\u200c]*", "", "\n".join(part for part in parts if part))  # These have no width.


class Message:
    """A stored message. `data` is what Discord would return, and `files` has the attachments' bytes by name."""

    def __init__(self, data, viewer=None):
        self.data = data
        self.viewer = viewer
        self.files = {}
        self.nonce = None
        self.allowed_mentions = None
        self.edits = 0
        self.notification = None
        """What a phone showed: the `content` as it was sent, so nothing of V2 or of an edit. None if it was silent."""
        self.notified = set()
        """Those whom it pinged when it was sent. An edit pings nobody."""
        self.deleted = False
        self.id = int(data["id"])
        self.channel_id = int(data["channel_id"])
        self.author_id = int(data["author"]["id"])

    @property
    def text(self):
        return text_of(self.data)

    @property
    def buttons(self):
        return of_type(self.data["components"], BUTTON)

    @property
    def labels(self):
        return [button["label"] for button in self.buttons if button.get("label")]

    @property
    def selects(self):
        return of_type(self.data["components"], *SELECTS)

    @property
    def options(self):
        return [option["label"] for menu in self.selects for option in menu.get("options", ())]

    @property
    def custom_ids(self):
        return [part["custom_id"] for part in walk(self.data["components"]) if part.get("custom_id")]

    @property
    def ephemeral(self):
        return bool(self.data["flags"] & EPHEMERAL)

    @property
    def rich(self):
        return bool(self.data["flags"] & V2)

    @property
    def loading(self):
        return bool(self.data["flags"] & LOADING)

    @property
    def pinned(self):
        return self.data["pinned"]

    @property
    def pings(self):
        """The ids of the users and roles that are pinged, and "everyone". Markdown is not taken to hide a mention."""
        allowed = self.allowed_mentions
        if allowed is None:
            allowed = {"parse": ["users", "roles", "everyone"], "replied_user": True}
        parse, pinged = allowed.get("parse") or (), set()
        for kind, pattern in (("users", r"<@!?(\d+)>"), ("roles", r"<@&(\d+)>")):
            named = {int(found) for found in re.findall(pattern, self.text)}
            pinged |= named if kind in parse else named & {int(listed) for listed in allowed.get(kind) or ()}
        if "everyone" in parse and re.search("@(everyone|here)", self.text):
            pinged.add("everyone")
        if allowed.get("replied_user") and (replied := self.data.get("referenced_message")):
            pinged.add(int(replied["author"]["id"]))
        return pinged

    def __repr__(self):
        return f"<Message {self.id} in {self.channel_id}: {self.text!r} {self.labels}>"


class Modal:
    """A form that the bot opened. `fields` has its inputs by custom_id, and `labels` their custom_ids by label."""

    def __init__(self, data):
        self.data = data
        self.title = data["title"]
        self.custom_id = data["custom_id"]
        parts = list(walk(number(data["components"])))
        self.fields = {part["custom_id"]: part for part in parts if "custom_id" in part}
        self.labels = {part["label"]: part.get("component", part)["custom_id"] for part in parts if part.get("label")}
        self.text = text_of(data)

    def __repr__(self):
        return f"<Modal {self.title!r} {self.labels}>"
