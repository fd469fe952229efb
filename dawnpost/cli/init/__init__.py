"""`dawnpost init`: its questions, and the settings that it writes from the answers."""
