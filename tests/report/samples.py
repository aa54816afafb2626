"""Reports to render."""

from dataclasses import replace

from verifier.results import Arithmetic, FaultyAccess, FaultyThread, Kind, LaunchShape, Place, Verdict
from verifier.run.outcome import (
    JudgedFinding,
    JudgedNeed,
    JudgedUndecided,
    KnownFinding,
    Outcome,
    Report,
    Shard,
    Status,
    failure,
)

OVERFLOW = JudgedFinding(
    Kind.OVERFLOW,
    "src/scale.cu",
    4,
    26,
    "signed multiplication overflows int",
    {"rows": 65537, "cols": 32768},
    function="offset",
    stack=(Place("src/scale.cu", 4, 26, "offset"), Place("src/scale.cu", 9, 7, "scale_kernel<float>")),
    arithmetic=Arithmetic("*", (65536, 32768), 2**31, "> INT_MAX"),
    launch=LaunchShape("scale_kernel<float>", 0, (65537, 1, 1), (256, 1, 1)),
    thread=FaultyThread((65536, 0, 0), (0, 0, 0)),
    buffer_bytes={"x": 8590065664},
    memory_bytes=8590065664,
    reproduce="bench 65537 32768",
    source_line="    const int base = row * cols + col;",
    fingerprint="0123",
)
REFUTED = Outcome("scale.toml", {"TILE": 64}, Verdict.REFUTED, (OVERFLOW,), exit_status=Status.FAILED)
PROVED = Outcome(
    "copy.toml",
    {},
    Verdict.PROVED,
    assumptions=("n >= 1",),
    limits=("bounds were not checked",),
    proved={"overflow": 3, "launch": 1},
    kernels=("copy_kernel",),
    accepted={"n": 1},
    entry="copy",
    target="sm_90",
    exit_status=Status.PASSED,
    fixed=(KnownFinding("copy.toml", {}, "4567", Kind.WRAP, "copy", "n * 4u"),),
)
WAIVED = Outcome(
    "fence.toml",
    {},
    Verdict.UNKNOWN,
    undecided=(JudgedUndecided("fence.cu", 2, 3, "inline assembly", None, "f", "  asm(x);", "only a fence"),),
    accepted={"n": 1},
    exit_status=Status.PASSED,
)
VACUOUS = Outcome("never.toml", {}, Verdict.VACUOUS, entry="never", target="gfx942")
EVERYTHING = Report(
    (REFUTED, PROVED, WAIVED, VACUOUS, failure("bad.toml", "bad.toml:3: unknown key 'x'")),
    unchanged=("old.toml",),
    shard=Shard(1, 1, "89ab"),
)


def scan_saying(text: str) -> Report:
    refuted, proof, error = saying(text).results
    results = [
        replace(each, spec=f"{text}::{text}{n}", source=text) for n, each in enumerate((refuted, proof))
    ]
    scanned = tuple(replace(each, scanned=True) for each in (*results, replace(error, spec="a", source=text)))
    return Report(scanned, files={text: (text,)}, missing={text: text})


def saying(text: str) -> Report:
    """A report with this text wherever a user's own can be."""
    place = Place(text, 1, 1, text)
    finding = JudgedFinding(
        Kind.OUT_OF_BOUNDS,
        text,
        1,
        1,
        text,
        {text: 1},
        text,
        (place,),
        place,
        access=FaultyAccess(text, "read", 0, 4, 0),
        launch=LaunchShape(text, 0, (1, 1, 1), (1, 1, 1)),
        contents={text: {4: -1}},
        null_buffers=(text,),
        reproduce=text,
        source_line=text,
        typical={text: 2},
        related=(Place(text, 2),),
        related_lines=(text,),
    )
    outcome = Outcome(
        text,
        {text: text},
        Verdict.REFUTED,
        (finding,),
        (JudgedUndecided(text, 1, 1, text, None, text, text, text),),
        assumptions=(text, text),
        limits=(text,),
        exit_status=Status.FAILED,
        fixed=(KnownFinding(text, {}, "", Kind.WRAP, text, text),),
        notes=(text,),
        needs=(JudgedNeed(text, text, 1, 1, " ".join(text.splitlines()), text),),
    )
    proof = Outcome(text, {}, Verdict.PROVED, kernels=(text,), entry=text, exit_status=Status.PASSED)
    return Report((outcome, proof, failure(text, text)), unchanged=(text,))
