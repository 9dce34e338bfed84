import shutil
from pathlib import Path

import pytest


@pytest.fixture
def said(cli, folder):
    """Runs a command among the files of the cases, and gives its JSON."""
    shutil.copytree(Path(__file__).with_name("files"), folder, dirs_exist_ok=True)
    return lambda *words: cli(*words, "--json").json
