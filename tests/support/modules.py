"""Which modules a child process has loaded."""

import re
from importlib.util import find_spec


def loaded_among(names, verbose_log):
    """Those of `names` that a process imported, by its output under PYTHONVERBOSE.

    A name that cannot be imported is an error: it would never be loaded, whatever the program does.
    """
    assert [name for name in names if find_spec(name) is None] == [], "No such module is installed."
    imported = set(re.findall(r"(?m)^import '([\w.]+)'", verbose_log))
    assert "dawnpost.cli.main" in imported, "The log does not show imports."
    return imported.intersection(names)
