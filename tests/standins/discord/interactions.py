"""Builds what a Discord client would send for a user's action, and refuses what that client would not allow."""

from tests.standins.discord.messages import BUTTON, LABEL, ROW, STRING_SELECT, TEXT_INPUT
from tests.standins.discord.world import BOT, GUILD

# By option type, and by the type of a select: what its values name.
OPTION_VALUES = {3: str, 4: int, 5: bool, 6: int, 7: int, 8: int, 9: int, 10: (int, float), 11: tuple}
OPTION_TARGETS = {6: ("users",), 7: ("channels",), 8: ("roles",), 9: ("users", "roles")}
SELECT_TARGETS = {5: ("users",), 6: ("roles",), 7: ("users", "roles"), 8: ("channels",)}


class Builder:
    """The interactions of one user in one channel."""

    def __init__(self, world, user, channel, locale):
        self.world, self.user, self.channel, self.locale = world, user, channel, locale
        self.in_dm = world.is_dm(channel)
        self.resolved = {}

    def interaction(self, kind, data, source):
        world, id = self.world, self.world.snowflake()
        interaction = {
            "id": str(id), "token": f"interaction-{id}", "application_id": str(BOT), "type": kind, "version": 1,
            "data": data | ({"resolved": self.resolved} if self.resolved else {}),
            "channel_id": str(self.channel), "channel": self._channel(self.channel), "locale": self.locale,
            "app_permissions": str(world.permissions(BOT, self.channel)), "attachment_size_limit": 10 << 20,
            "context": int(self.in_dm), "entitlements": [],
            "authorizing_integration_owners": {"0": "0" if self.in_dm else str(GUILD)},
        }  # fmt: skip
        if source:
            interaction["message"] = source.data
        if self.in_dm:
            return interaction | {"user": world.users[self.user]}
        guild = {"id": str(GUILD), "locale": "en-US", "features": []}
        return interaction | {
            "guild_id": str(GUILD),
            "guild": guild,
            "guild_locale": "en-US",
            "member": self._member(self.user),
        }

    def slash(self, name, values, focused=None):
        first, *path = name.removeprefix("/").split()
        node, data = self._command(first, 1)
        leaf = data
        for word in path:
            node = _one(word, [each for each in node.get("options") or () if each["type"] in (1, 2)], "name")
            leaf["options"] = [{"name": word, "type": node["type"]}]
            leaf = leaf["options"][0]
        options = node.get("options") or []
        assert all(each["type"] > 2 for each in options), f"/{name} needs a subcommand"
        missing = [each["name"] for each in options if each.get("required") and each["name"] not in values]
        assert focused or not missing, f"/{name} needs {missing}"
        leaf["options"] = [
            self._option(_one(key, options, "name"), value, key == focused) for key, value in values.items()
        ]
        return data

    def context_menu(self, name, message):
        self.resolved["messages"] = {str(message.id): message.data}
        return self._command(name, 3)[1] | {"target_id": str(message.id)}

    def click(self, message, name, nth, forged):
        if forged:
            return {"component_type": BUTTON, "custom_id": name}
        button = _one(name, message.buttons, "custom_id", "label", nth=nth)
        assert button.get("custom_id") and not button.get("disabled"), f"{name!r} is a link or is disabled"
        return {"component_type": BUTTON, "custom_id": button["custom_id"], "id": button["id"]}

    def select(self, message, values, name):
        menus = message.selects
        if name:
            menus = [_one(name, menus, "custom_id", "placeholder")]
        elif len(menus) > 1 and values:
            menus = [menu for menu in menus if _matching(str(values[0]), menu.get("options", ()), "value", "label")]
        assert len(menus) == 1, f"{len(menus)} selects fit {values} in {message!r}; name one with menu="
        menu = menus[0]
        assert not menu.get("disabled"), "the select is disabled"
        return {
            "component_type": menu["type"],
            "custom_id": menu["custom_id"],
            "id": menu["id"],
            "values": self._chosen(menu, values),
        }

    def submit(self, modal, values):
        values = {modal.labels.get(key, key): value for key, value in values.items()}
        assert values.keys() <= modal.fields.keys(), f"{list(values)} are not all fields of {modal!r}"
        return {
            "custom_id": modal.custom_id,
            "components": [self._filled(part, values) for part in modal.data["components"]],
        }

    def _filled(self, part, values):
        filled = {key: part[key] for key in ("type", "id", "custom_id") if key in part}
        if part["type"] == LABEL:
            return filled | {"component": self._filled(part["component"], values)}
        if part["type"] == ROW:
            return filled | {"components": [self._filled(child, values) for child in part["components"]]}
        if not (name := part.get("custom_id")):
            return filled
        optional = part.get("required") is False
        if part["type"] == TEXT_INPUT:
            text = values.get(name, part.get("value") or "")
            fits = (part.get("min_length") or 1) <= len(text) <= (part.get("max_length") or 4000)
            assert fits or (optional and not text), f"the field {name!r} does not take {len(text)} characters"
            return filled | {"value": text}
        defaults = [option["value"] for option in part.get("options", ()) if option.get("default")]
        chosen = values.get(name, defaults + [int(each["id"]) for each in part.get("default_values") or ()])
        chosen = chosen if isinstance(chosen, list | tuple) else [chosen]
        return filled | {"values": [] if optional and not chosen else self._chosen(part, chosen)}

    def _chosen(self, menu, values):
        fits = menu.get("min_values", 1) <= len(values) <= menu.get("max_values", 1)
        assert fits, f"the select {menu['custom_id']!r} does not take {len(values)} values"
        if menu["type"] == STRING_SELECT:
            return [_one(str(value), menu["options"], "value", "label")["value"] for value in values]
        return [self._resolve(value, SELECT_TARGETS[menu["type"]]) for value in values]

    def _command(self, name, kind):
        command = _one(name, [each for each in self.offered() if each["type"] == kind], "name")
        return command, {key: command[key] for key in ("id", "name", "type", "guild_id") if key in command}

    def offered(self):
        """A server's commands never reach a DM, and one that is also global for servers is listed twice."""
        everywhere = [
            command
            for command in self.world.commands.get(None, ())
            if int(self.in_dm) in (command.get("contexts") or ((0, 1) if command.get("dm_permission", True) else (0,)))
        ]
        return everywhere if self.in_dm else self.world.commands.get(GUILD, []) + everywhere

    def _option(self, option, value, focused):
        name, kind = option["name"], option["type"]
        if focused:
            assert option.get("autocomplete"), f"the option {name!r} has no autocomplete"
            return {"name": name, "type": kind, "value": str(value), "focused": True}
        if option.get("choices"):
            value = _one(value, option["choices"], "value", "name")["value"]
        assert isinstance(value, OPTION_VALUES[kind]), f"the option {name!r} takes {OPTION_VALUES[kind]}, not {value!r}"
        if kind in OPTION_TARGETS:
            value = self._resolve(value, OPTION_TARGETS[kind])
        elif kind == 11:
            attachment = self.world.attach(*value)
            value = attachment["id"]
            self.resolved.setdefault("attachments", {})[value] = attachment
        elif kind == 3:
            fits = (option.get("min_length") or 0) <= len(value) <= (option.get("max_length") or 6000)
            assert fits, f"the option {name!r} does not take {len(value)} characters"
        else:
            least, most = option.get("min_value"), option.get("max_value")
            assert (least is None or least <= value) and (most is None or value <= most), (
                f"{name}={value} is out of range"
            )
        return {"name": name, "type": kind, "value": value}

    def _resolve(self, id, kinds):
        kind = next((kind for kind in kinds if id in getattr(self.world, kind)), None)
        assert kind, f"{id!r} is not among the {' or '.join(kinds)}"
        assert not self.in_dm or id in (self.user, BOT), "a picker in a DM offers only those who are in it"
        found = self._channel(id) if kind == "channels" else getattr(self.world, kind)[id]
        self.resolved.setdefault(kind, {})[str(id)] = found
        if kind == "users" and not self.in_dm:
            member = {key: value for key, value in self._member(id).items() if key not in ("user", "deaf", "mute")}
            self.resolved.setdefault("members", {})[str(id)] = member
        return str(id)

    def _member(self, user):
        return self.world.members[user] | {"permissions": str(self.world.permissions(user, self.channel))}

    def _channel(self, id):
        # An interaction carries a partial channel, which does not say who else can read it.
        channel = {key: value for key, value in self.world.channels[id].items() if key != "permission_overwrites"}
        return channel | {"permissions": str(self.world.permissions(self.user, id))}


def _matching(wanted, items, *keys):
    return next((found for key in keys if (found := [item for item in items if item.get(key) == wanted])), [])


def _one(wanted, items, *keys, nth=None):
    found = _matching(wanted, items, *keys)
    assert found, f"no {wanted!r} among {[item.get(keys[-1]) or item.get(keys[0]) for item in items]}"
    assert nth is not None or len(found) == 1, (
        f"there are {len(found)} of {wanted!r}; give its {keys[0]}, or nth= for a button"
    )
    return found[nth or 0]
