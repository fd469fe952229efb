"""The tools that plugins add. They are for reading: one that says it writes is not offered."""

import re
from typing import Any

from msgspec.structs import replace

from dawnpost.agent.tools.call import Call, DeskTool
from dawnpost.desk.integrations import plugins
from dawnpost.plugins.tools.protocol import Tool, ToolResult


def _watched(tool: Tool[Any, Any]) -> DeskTool:
    async def run(arguments: Any, call: Call) -> ToolResult:
        async with plugins.watched(call.desk, tool.name, call.viewer):
            return await tool.run(arguments, call)

    # The prefix keeps it from taking a built-in tool's name.
    return replace(tool, name="plugin_" + re.sub(r"[^A-Za-z0-9]", "_", tool.name), run=run)


def tools(call: Call) -> list[DeskTool]:
    return [_watched(tool) for tool in call.desk.plugins.outside.of(Tool).values() if not tool.writes]
