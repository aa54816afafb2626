import os
import time

import pytest

from verifier import cache_dir


@pytest.mark.parametrize("part", cache_dir.PARTS)
@pytest.mark.parametrize(("limits", "left"), [((9, 999), "abc"), ((2, 999), "ac"), ((9, 15), "c")])
def test_the_least_recently_used_files_go(tmp_path, write, monkeypatch, part, limits, left):
    monkeypatch.setenv("GUARDPROOF_CACHE", str(tmp_path))
    monkeypatch.setitem(cache_dir.PARTS, part, limits)
    for name, days in (("a", 1), ("b", 2), ("c", 3), ("d", 40)):
        os.utime(write(f"{part}/{name}", "ten bytes."), (time.time() - days * 86400,) * 2)
    cache_dir.mark_used(tmp_path / part / "c")
    cache_dir.trim_cache()
    assert "".join(sorted(os.listdir(tmp_path / part))) == left
