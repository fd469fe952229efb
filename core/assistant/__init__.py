"""The assistant's records: evidence, packs, conversations, traces and replies."""
