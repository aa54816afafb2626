import shutil

import pytest
from run.fake_engine import check

from verifier.errors import InputError
from verifier.run.outcome import Shard
from verifier.run.shards import merge, parse_shard


@pytest.fixture
def parts(spec, tmp_path):
    spec("", "[matrix]\nT = [1, 2, 3, 4, 5]", name="a")
    spec("FAULT wrap if T=2", 'expect = ["wrap"]\n[matrix]\nT = [1, 2]', name="b")
    return [check(tmp_path, shard=Shard(index, 3)) for index in (1, 2, 3)]


def test_merged_shards_are_the_whole_run(parts, tmp_path):
    whole, merged = check(tmp_path), merge(parts)
    assert all(part.results and part.passed for part in parts)
    assert sorted(map(repr, merged.results)) == sorted(map(repr, whole.results))


@pytest.mark.parametrize(
    ("given", "cause"), [((0, 2), "no report for shard 2 of 3"), ((0, 1, 1, 2), "shard 2/3 is given 2 times")]
)
def test_a_missing_or_repeated_shard_is_an_error(parts, given, cause):
    merged = merge([parts[index] for index in given])
    assert (merged.exit_status, merged.results[-1].error) == (2, cause)


def test_shards_of_different_sources_do_not_merge(parts, write, tmp_path):
    write("a.cu", "edited")
    assert "different runs" in merge([*parts[:2], check(tmp_path, shard=Shard(3, 3))]).results[-1].error


@pytest.mark.parametrize("text", ["0/3", "4/3", "1", "1/0", "a/b", "-1/2"])
def test_a_wrong_shard_is_refused(text):
    with pytest.raises(InputError, match="I/N"):
        parse_shard(text)


@pytest.mark.parametrize("line", ["#include <inc/h.h>", '#define H "inc/h.h"\n#include H'])
def test_shards_of_different_headers_do_not_merge(spec, write, tmp_path, line):
    write("inc/h.h", "#include <inc/inner.h>"), write("inc/inner.h")
    spec(line, 'include = ["."]', name="a"), spec(name="b")
    first = check(tmp_path, shard=Shard(1, 2))
    write("inc/inner.h", "edited")
    assert "different runs" in merge([first, check(tmp_path, shard=Shard(2, 2))]).results[-1].error


def test_shards_from_two_checkouts_merge(parts, tmp_path, tmp_path_factory):
    copy = shutil.copytree(tmp_path, tmp_path_factory.mktemp("other") / "checkout")
    assert merge([*parts[:2], check(copy, shard=Shard(3, 3))]).passed
