"""The wire formats of model servers. `agent.model` imports one, with its SDK, only when it is first needed."""
