"""Starts the process that imports a Python source, and asks it."""

from __future__ import annotations

import importlib
import os
import sys
import traceback
from functools import cache
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any, NoReturn

from verifier.errors import InputError
from verifier.spec import Spec
from verifier.spec.python_sources import module_of, require_permission

TRITON_VERSIONS = ((3, 6), (3, 9))  # the first and the last that the builder is written for
LEAST_TORCH = (2, 6)
_SESSION = "verifier.frontend.triton.wrappers.session"


class Crashed(Exception):
    """The process has died, or has failed in a way that is no fault of the spec."""


def _version(text: str) -> tuple[int, ...]:
    return tuple(int(each) for each in text.split(".")[:2])


def preload() -> None:
    """Import torch and triton, and none of the user's code, so that later children share the cost."""
    if _SESSION in sys.modules:
        return
    os.environ.pop("TRITON_INTERPRET", None)
    try:
        torch, triton = (importlib.import_module(name).__version__ for name in ("torch", "triton"))
    except ImportError as error:
        advice = "install them, or guardproof with its extra [triton]"
        raise InputError(f"a Python source needs torch and triton ({error}); {advice}") from None
    if not TRITON_VERSIONS[0] <= _version(triton) <= TRITON_VERSIONS[1]:
        first, last = ("{}.{}".format(*each) for each in TRITON_VERSIONS)
        raise InputError(f"triton {triton} is not supported; install a version from {first} to {last}")
    if _version(torch) < LEAST_TORCH:
        raise InputError("torch {} is not supported; install {}.{} or later".format(torch, *LEAST_TORCH))
    importlib.import_module(_SESSION)


def ask(spec: Spec, request: str, *arguments: Any) -> Any:
    """Call a method of the Session for the spec's source and target."""
    require_permission(spec)
    connection = _connection(os.getpid(), module_of(spec.source)[0], spec.include, spec.target)
    try:
        connection.send((request, arguments))
        answer, error = connection.recv()
    except (EOFError, OSError):
        _connection.cache_clear()
        raise Crashed(f"the process that imported {spec.source.name} has died") from None
    if error:
        raise error
    return answer


@cache
def _connection(owner: int, root: Path, folders: tuple[Path, ...], target: str) -> Connection:
    """The child ends when its owner does. It stays in the owner's group, and so under its limits."""
    preload()
    ours, theirs = Pipe()
    for stream in (sys.stdout, sys.stderr):
        stream.flush()
    if os.fork() == 0:
        ours.close()
        serve_requests(theirs, root, folders, target)
    theirs.close()
    return ours


def serve_requests(parent: Connection, root: Path, folders: tuple[Path, ...], target: str) -> NoReturn:
    try:
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        for stream in (1, 2):  # what a wrapper prints, it would print on every path
            os.dup2(2 if os.environ.get("GUARDPROOF_DEBUG") else nowhere, stream)
        sys.argv[1:] = []
        session = sys.modules[_SESSION].Session(root, folders, target)
        while True:
            request, arguments = parent.recv()
            try:
                parent.send((getattr(session, request)(*arguments), None))
            except InputError as error:
                parent.send((None, error))
            except Exception as error:
                if os.environ.get("GUARDPROOF_DEBUG"):
                    traceback.print_exc()
                parent.send((None, Crashed(f"{type(error).__name__}: {error}")))
    finally:
        os._exit(0)
