"""Each module holds `def tools(call: Call) -> list[DeskTool]`: those of its tools that this turn is offered.

Every request carries their descriptions, so a module offers none that is not configured or not relevant to
`call.pack.route`. See `agent/tools/toolbox.py`.
"""
