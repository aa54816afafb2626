import os

import pytest
from run.fake_engine import check

import verifier
from verifier.run import cache


@pytest.fixture(autouse=True)
def entries(tmp_path, monkeypatch):
    monkeypatch.setenv("GUARDPROOF_CACHE", str(tmp_path / ".cache"))
    return tmp_path / ".cache" / "results"


@pytest.fixture
def warm(spec, write):
    write("first/other.txt")
    write("second/h.h")
    path = spec('#include "h.h"\n#if __has_include(<sub/extra.h>)', 'include = ["first", "second"]')
    assert check(path).cached == 0
    assert check(path).cached == 1
    return path


def test_a_cached_result_equals_the_fresh_one(spec):
    path = spec("FAULT wrap\nUNDECIDED")
    first, second = check(path), check(path)
    assert (second.cached, second) == (1, first)


@pytest.mark.parametrize("file", ["a.cu", "second/h.h", "first/h.h", "h.h"])
def test_a_changed_file_or_a_new_header_that_shadows_one_is_seen(warm, write, file):
    write(file, "FAULT wrap")
    assert check(warm).results[0].verdict == "refuted"


@pytest.mark.parametrize("file", ["first/cstdint", "second/sub/extra.h"])
def test_a_header_that_hides_the_library_or_was_asked_about_invalidates(warm, write, file):
    write(file)
    assert check(warm).cached == 0


def test_content_counts_and_time_stamps_do_not(spec):
    source = spec("nothing...").with_suffix(".cu")
    check(source.with_suffix(".toml"))
    before = source.stat()
    os.utime(source)
    assert check(source.with_suffix(".toml")).cached == 1
    source.write_text("FAULT wrap")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert check(source.with_suffix(".toml")).results[0].verdict == "refuted"


@pytest.mark.parametrize("keys", ["defines = { A = 1 }", 'target = "sm_80"', 'assume = ["n > 1"]'])
def test_a_changed_base_spec_invalidates(spec, write, keys):
    write("base.toml")
    path = spec("", 'extends = "base.toml"')
    check(path)
    write("base.toml", keys)
    assert check(path).cached == 0


def test_another_version_of_the_tool_invalidates(warm, monkeypatch):
    monkeypatch.setattr(cache, "tool_version", lambda: "another")
    assert check(warm).cached == 0


@pytest.mark.parametrize(
    "damage", [lambda text: b"", lambda text: text[:-9], lambda text: text.replace(b"refuted", b"proved")]
)
def test_a_damaged_entry_is_a_miss(spec, entries, damage):
    path = spec("FAULT wrap")
    check(path)
    (entry,) = entries.iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    report = check(path)
    assert (report.cached, report.results[0].verdict) == (0, "refuted")
    assert check(path).cached == 1


def test_a_cache_that_cannot_be_written_does_no_harm(spec, write):
    write(".cache", "a file where the folder belongs")
    assert check(spec()).passed


def test_a_source_edited_during_its_check_is_not_cached(spec):
    path = spec("EDIT")
    assert [check(path).results[0].verdict for _ in range(2)] == ["proved", "refuted"]


@pytest.mark.parametrize("source", ["SPIN", "CRASH", "RAISE", "WRONG"])
def test_only_finished_checks_are_cached(spec, entries, source):
    assert not check(spec(source), timeout=0.3).passed
    assert not entries.exists()


def test_no_cache_neither_reads_nor_writes(warm, spec, entries):
    assert check(warm, spec(name="b"), cache=False).cached == 0
    assert len(list(entries.iterdir())) == 1


@pytest.mark.parametrize(
    "text",
    [
        '#define SITE "site/x.h"\n#if __has_include(SITE)',
        "#define HAS(name) __has_include(name)\n#if HAS(<site/x.h>)",
        "#define HAS __has_include\n#if HAS(<site/x.h>)",
        "#define TEXT(x) #x\n#if __has_include(TEXT(site/x.h))",
    ],
)
def test_a_header_asked_about_through_a_macro_invalidates(spec, write, text):
    write("include/site/other.h")
    path = spec(text, 'include = ["include"]')
    check(path), write("include/site/x.h")
    assert check(path).cached == 0


def test_a_macro_that_only_wraps_the_question_keeps_the_cache(spec):
    path = spec("#define HAS(name) __has_include(name)\n#if HAS(<x.h>)\n#define __has_include(x) 0")
    assert [check(path).cached for _ in range(2)] == [0, 1]


def test_a_header_that_hides_one_deep_in_the_library_invalidates(spec, write):
    write("include/sys/own.h")
    path = spec("", 'include = ["include"]')
    check(path), write("include/sys/types.h")
    assert check(path).cached == 0


def test_a_header_above_a_linked_folder_is_followed_through_the_link(write, tmp_path):
    for name, size in (("v1", 1), ("v2", 2)):
        write(f"{name}/inc/lib.h", '#include "../size.h"'), write(f"{name}/size.h", f"#define SIZE {size}")
    write("size.h"), (tmp_path / "lib").symlink_to("v1/inc")
    write("a.cu", '#include "lib/lib.h"\nint f() { return 6 / (SIZE - 2); }')
    path = write("a.toml", 'source = "a.cu"\nentry = "f"')
    assert [(each.passed, each.cached) for each in (verifier.check(path), verifier.check(path))][1] == (
        True,
        1,
    )
    (tmp_path / "lib").unlink(), (tmp_path / "lib").symlink_to("v2/inc")
    assert not verifier.check(path).passed
    write("v2/size.h", "#define SIZE 3")
    assert verifier.check(path).passed


def test_a_run_time_kernel_depends_on_its_database_and_its_include_folders(write):
    write("k.cu", '#include <at.h>\nextern "C" __global__ void k(float* x) { x[AT + STEP] = 0; }')
    write("first/keep.txt"), write("second/at.h", "#define AT 0")
    entry = '[{"file": "k.cu", "command": "nvcc -Ifirst -Isecond -DSTEP=%d k.cu"}]'
    write("compile_commands.json", entry % 0)
    launch = '[launch]\ngrid = 1\nblock = 1\narguments = ["float32* x"]'
    path = write(
        "a.toml", f'source = "k.cu"\nentry = "k"\ncompile_commands = "."\n{launch}\n[buffers]\nx = "1"'
    )
    assert verifier.check(path).results[0].verdict == "proved"
    write("compile_commands.json", entry % 1)
    assert verifier.check(path).results[0].verdict == "refuted"
    write("first/at.h", "#define AT -1")
    assert verifier.check(path).results[0].verdict == "proved"


def test_a_run_trims_every_part_of_the_cache(spec, write):
    stale = [write(f".cache/{part}/old") for part in ("results", "headers", "objects")]
    for file in stale:
        os.utime(file, (0, 0))
    check(spec())
    assert not any(file.exists() for file in stale)
