import json
from pathlib import Path

import pytest

from verifier.run.runner import Options
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings

HERE = Path(__file__).parent


@pytest.fixture
def scanned():
    """The results of a scan, by entry."""

    def scanned(*paths, only=(), memory=None, **settings):
        request = Request([HERE / each for each in paths], Settings(**settings), memory, only=only)
        found = {}
        for result in scan(request, Options(jobs=1)).results:
            found.setdefault(result.entry, []).append(result)
        return found

    return scanned


@pytest.fixture
def scan_json(guardproof):
    def scan_json(*arguments):
        done = guardproof("scan", *arguments, "--format=json")
        return done.returncode, json.loads(done.stdout)["results"]

    return scan_json
