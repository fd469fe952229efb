from tests.standins.peers import notes, remote  # noqa: F401 (fixtures)
