"""The clients of the MCP servers and the remote A2A agents that the settings name."""
