"""An engine that does what the words in a source tell it, so that the runner is tested alone."""

import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

from verifier.errors import InputError
from verifier.results import Finding, Kind, Result, Undecided, Verdict
from verifier.run.runner import Options, run


def verify(spec, instance, *, smt_dir=None, on_progress=None, exhaustive=False):
    result = Result(str(spec.path), instance, Verdict.PROVED, accepted={"n": 1}, expect=spec.expect)
    files = [spec.source]
    for file in files:
        for number, line in enumerate(file.read_text().splitlines(), 1):
            if name := re.match(r'#include "(.*)"', line):
                files.append(
                    next(f / name[1] for f in (file.parent, *spec.include) if (f / name[1]).exists())
                )
            if (only := re.search(r"if (\w+)=(\d+)", line)) and instance[only[1]] != int(only[2]):
                continue
            result = _obey(line, str(file), number, result, on_progress)
    if smt_dir:
        (smt_dir / "obligation.smt2").write_text("(check-sat)\n")
    return result, tuple(files)


def _obey(line, file, number, result, on_progress):
    if fault := re.search(r"FAULT (\S+)", line):
        finding = Finding(Kind(fault[1]), file, number, fault.start() + 1, "it fails", {"n": 7}, "f")
        result = replace(result, verdict=Verdict.REFUTED, findings=(*result.findings, finding))
    if size := re.search(r"SIZE (\d+) (\d+)", line):
        witness = {"rows": int(size[1]), "cols": int(size[2])}
        result = replace(result, findings=tuple(replace(each, witness=witness) for each in result.findings))
    if "UNDECIDED" in line:
        place = Undecided(file, number, 1, "not modelled", function="ns::f<4>")
        verdict = Verdict.REFUTED if result.findings else Verdict.UNKNOWN
        result = replace(result, verdict=verdict, undecided=(*result.undecided, place))
    if "NOTHING ACCEPTED" in line:
        verdict = Verdict.VACUOUS if result.verdict is Verdict.PROVED else result.verdict
        result = replace(result, verdict=verdict, accepted=None)
    on_progress(f"at line {number}", result)
    if "WRONG" in line:
        raise InputError("the source is wrong")
    if "RAISE" in line:
        raise KeyError("a bug")
    if "CRASH" in line:
        os.kill(os.getpid(), signal.SIGKILL)
    if "QUIT" in line:
        os._exit(0)
    if "EDIT" in line:
        Path(file).write_text("FAULT wrap\n")
    while "SPIN" in line:
        subprocess.run([sys.executable, "-c", "sum(range(10**7))"])
    if nap := re.search(r"NAP (\d+)", line):
        time.sleep(int(nap[1]))
    if hoard := re.search(r"HOARD (\d+)", line):
        subprocess.run([sys.executable, "-c", f"import time; x = b'x' * {hoard[1]} * 2**20; time.sleep(2)"])
    if "HANG" in line and not ("ONCE" in line and Path(file).with_suffix(".pids").exists()):
        _hang(Path(file).with_suffix(".pids"))
    return result


def _hang(record):
    """Stand in for a solver that ignores signals, with a compiler running beside it."""
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"])
    record.with_suffix(".draft").write_text(f"{os.getpid()} {child.pid}")
    record.with_suffix(".draft").replace(record)
    time.sleep(600)


def check(*paths, **options):
    return run(paths, Options(engine=verify, **options))


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


def all_ended(record):
    listing = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(record.read_text().split())], capture_output=True
    )
    return all(state.startswith(b"Z") for state in listing.stdout.split())
