"""How well a model answers from the pack, and from a plain dump of the desk."""
