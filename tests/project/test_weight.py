import subprocess
import sys

from tests.support.modules import loaded_among


def test_help_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-v", "-m", "dawnpost", "--help"], capture_output=True, text=True)
    assert "doctor" in done.stdout, done.stderr
    assert loaded_among({"click", "discord", "anthropic", "aiohttp"}, done.stderr) == {"click"}
