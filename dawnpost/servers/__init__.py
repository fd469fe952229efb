"""The servers for other programs: the MCP server, and the HTTP listener with A2A, webhooks and `/healthz`."""
