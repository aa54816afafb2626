"""Logs each call of a Triton wrapper, or of an extension's operator, that a command makes.

    python recorder.py LOG COMMAND...

This file needs nothing of guardproof, so it can be copied to any machine that has PyTorch.
The log has one JSON object to a line, written before the call can crash. It holds no tensor's contents.
"""

from __future__ import annotations

import functools
import importlib.machinery
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import BuiltinFunctionType, CodeType, FrameType, ModuleType
from typing import Any

FORMAT = 1
LOG = "GUARDPROOF_RECORD_LOG"
_MOST_ITEMS, _LONGEST_TEXT = 16, 200
_PYTORCHS_OWN = ("aten", "prim", "prims", "profiler", "c10d", "_c10d_functional", "inductor", "higher_order")
_GENERATORS = 0x2A0  # the flags of code that is entered more than once for a call


def describe(value: Any) -> Any:
    """A number, a text or None stands for itself."""
    torch = sys.modules.get("torch")
    if torch and isinstance(value, torch.Tensor):
        return _describe_tensor(torch, value)
    if torch and isinstance(value, torch.dtype):
        return {"dtype": str(value).removeprefix("torch.")}
    if isinstance(value, tuple | list) and len(value) <= _MOST_ITEMS:
        return [describe(each) for each in value]
    is_plain = type(value) in (bool, int, float) or (type(value) is str and len(value) <= _LONGEST_TEXT)
    return value if is_plain or value is None else {"object": type(value).__name__}


def _describe_tensor(torch: Any, tensor: Any) -> dict[str, Any]:
    if type(tensor) not in (torch.Tensor, torch.nn.Parameter) or tensor.layout is not torch.strided:
        return {"object": type(tensor).__name__}
    found = {"shape": list(tensor.shape), "strides": list(tensor.stride()), "device": tensor.device.type}
    found |= describe(tensor.dtype)
    is_capturing = tensor.is_cuda and torch.cuda.is_current_stream_capturing()
    has_indices = tensor.dtype in (torch.int16, torch.int32, torch.int64) and not tensor.is_meta
    if has_indices and tensor.numel() and not is_capturing:
        found["range"] = [tensor.min().item(), tensor.max().item()]
        found["sorted"] = tensor.dim() == 1 and bool((tensor[1:] >= tensor[:-1]).all())
    return found


def _has_tensor(described: Any) -> bool:
    return any(map(_has_tensor, described)) if isinstance(described, list) else "shape" in str(described)


def _wrapper_call(function: object, callers: object, arguments: dict[str, Any]) -> dict[str, Any]:
    described = {name: describe(each) for name, each in arguments.items()}
    return {"function": function, "callers": callers, "arguments": described}


class Recorder:
    def __init__(self, log: str) -> None:
        self._log, self._written, self._thread = log, set[str](), threading.local()
        self._is_wrapper = functools.cache(self._may_be_wrapper)
        self._standard = sysconfig.get_path("stdlib")

    def _write(self, entry: Callable[[], dict[str, Any]]) -> None:
        """One append for each distinct call, so that processes can share the log."""
        if getattr(self._thread, "is_busy", False):
            return
        self._thread.is_busy = True
        with suppress(Exception):  # the program must not notice
            found = entry()
            line = json.dumps({"format": FORMAT, **found}) + "\n"
            if line not in self._written and _has_tensor(found["arguments"]):
                self._written.add(line)
                with open(self._log, "ab", buffering=0) as file:
                    file.write(line.encode())
        self._thread.is_busy = False

    # Triton. Only a launch shows that a function is a wrapper, so each call is kept until it returns.

    def _may_be_wrapper(self, code: CodeType) -> bool:
        folders = code.co_filename.split(os.sep)
        installed = [b for a, b in zip(folders, folders[1:], strict=False) if a.endswith("-packages")]  # noqa: RUF007
        is_library = (
            installed[-1] in ("torch", "triton") if installed else code.co_filename.startswith(self._standard)
        )
        takes_object = code.co_varnames[:1] in (("self",), ("cls",))
        is_plain = code.co_argcount + code.co_kwonlyargcount and not code.co_flags & _GENERATORS
        return bool(is_plain and not is_library and not takes_object and code.co_filename[0] != "<")

    def _profile(self, frame: FrameType, event: str, _: object) -> None:
        if event == "call" and self._is_wrapper(code := frame.f_code):
            values, names = frame.f_locals, code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
            self._calls().append([frame, {name: values.get(name) for name in names}])
        elif event == "return" and (calls := self._calls()) and calls[-1][0] is frame:
            calls.pop()

    def _calls(self) -> list[list[Any]]:
        calls: list[list[Any]] = vars(self._thread).setdefault("calls", [])
        return calls

    def _launched(self) -> None:
        callers: list[dict[str, str]] = []
        for call in list(self._calls()):
            frame, arguments = call
            name = getattr(frame.f_code, "co_qualname", frame.f_code.co_name)
            function = {
                "module": frame.f_globals.get("__name__", ""),
                "file": frame.f_code.co_filename,
                "name": name,
            }
            if arguments is not None and "<" not in name:
                call[1] = None
                self._write(functools.partial(_wrapper_call, function, callers, arguments))
            callers = callers if "<" in name else [*callers, function]

    def _watch_thread(self) -> None:
        if "triton" in sys.modules and sys.getprofile() is None:
            sys.setprofile(self._profile)

    def _watch_triton(self, module: ModuleType) -> None:
        _before(module.KernelInterface, "__getitem__", lambda *_: self._launched())
        threading.setprofile(self._profile)
        self._watch_thread()

    def _watch_autograd(self, module: ModuleType) -> None:
        """A GPU's `backward` runs on a thread that Python did not start."""
        _before(module.BackwardCFunction, "apply", lambda *_: self._watch_thread())

    # Extensions

    def _called(self, name: str, arguments: Sequence[Any], named: dict[str, Any]) -> None:
        given = dict([*enumerate(arguments), *named.items()])
        self._write(lambda: {"operator": name, "arguments": {str(k): describe(x) for k, x in given.items()}})

    def _watch_operators(self, module: ModuleType) -> None:
        def called(operator: Any, /, *arguments: Any, **named: Any) -> None:
            name = getattr(operator, "_qualified_op_name", None) or operator._schema.name
            if name.partition("::")[0] not in _PYTORCHS_OWN:
                schema = operator._schema if hasattr(type(operator), "name") else operator.default._schema
                rest = schema.arguments[len(arguments) :]
                self._called(name, [*arguments, *(named.get(x.name, x.default_value) for x in rest)], {})

        _before(module.OpOverloadPacket, "__call__", called)
        _before(module.OpOverload, "__call__", called)

    def _watch_extension(self, module: ModuleType) -> None:
        if module.__name__.partition(".")[0] not in ("torch", "triton"):
            for name, function in list(vars(module).items()):
                if isinstance(function, BuiltinFunctionType) and "Tensor" in (function.__doc__ or ""):
                    _before(
                        module, name, functools.partial(self._note_function, f"{module.__name__}::{name}")
                    )

    def _note_function(self, name: str, /, *arguments: Any, **named: Any) -> None:
        self._called(name, arguments, named)

    def install(self) -> None:
        """Nothing is imported here: each hook is set when the program imports its module."""
        watchers = {
            "triton.runtime.jit": self._watch_triton,
            "torch.autograd.function": self._watch_autograd,
            "torch._ops": self._watch_operators,
        }
        _after_import(
            importlib.machinery.SourceFileLoader, lambda module: watchers.get(module.__name__, id)(module)
        )
        _after_import(importlib.machinery.ExtensionFileLoader, self._watch_extension)


def _before(owner: Any, name: str, action: Callable[..., object]) -> None:
    original = getattr(owner, name)

    @functools.wraps(original)
    def watched(*arguments: Any, **named: Any) -> Any:
        compiler = getattr(sys.modules.get("torch"), "compiler", None)
        if not (compiler and compiler.is_compiling()):
            with suppress(Exception):
                action(*arguments, **named)
        return original(*arguments, **named)

    setattr(owner, name, watched)


def _after_import(loader: Any, action: Callable[[ModuleType], object]) -> None:
    original = loader.exec_module

    def exec_module(self: Any, module: ModuleType) -> None:
        original(self, module)
        with suppress(Exception):
            action(module)

    loader.exec_module = exec_module


def _run_hidden_sitecustomize() -> None:
    """This file runs as `sitecustomize`, and so hides any other."""
    others = [each for each in sys.path if os.path.abspath(each) != os.path.dirname(__file__)]
    if (found := importlib.machinery.PathFinder.find_spec(__name__, others)) and found.loader:
        found.loader.exec_module(importlib.util.module_from_spec(found))


def record(log: str, command: Sequence[str]) -> int:
    """Run a command, with the recorder in each Python that it starts, and return its exit status."""
    with open(log, "a+b") as file:
        file.seek(max(file.tell() - 1, 0))
        file.write(b"" if file.read(1) in (b"", b"\n") else b"\n")  # after a line that a crash cut short
    with tempfile.TemporaryDirectory(prefix="guardproof-") as folder:
        shutil.copy(__file__, os.path.join(folder, "sitecustomize.py"))
        paths = os.pathsep.join(filter(None, [folder, os.environ.get("PYTHONPATH")]))
        status = subprocess.call(command, env=os.environ | {LOG: os.path.abspath(log), "PYTHONPATH": paths})
    return status if status >= 0 else 128 - status


if __name__ == "sitecustomize":
    Recorder(os.environ[LOG]).install()
    _run_hidden_sitecustomize()
elif __name__ == "__main__":
    words = [each for n, each in enumerate(sys.argv[1:]) if (n, each) != (1, "--")]
    sys.exit(record(words[0], words[1:]) if len(words) > 1 else __doc__)
