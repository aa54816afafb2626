"""What an exception in a wrapper means. One that a stand-in may have caused proves nothing."""

from __future__ import annotations

import dis
import os
import traceback
from contextlib import AbstractContextManager
from types import ModuleType, TracebackType

from verifier.frontend.triton.paths import Event, Explorer, Failed, Rejected, Unmodelled
from verifier.frontend.triton.wrappers.importer import is_plain_object, is_rewritten, is_users, place_in
from verifier.frontend.triton.wrappers.layouts import Refused
from verifier.frontend.triton.wrappers.tensors import Shape, Tensor
from verifier.results import Kind

_RAISES = ("RAISE_VARARGS", "RERAISE")
_LOOKUPS = ("UNPACK_SEQUENCE", "UNPACK_EX", "BINARY_SUBSCR", "BINARY_OP")
# These raise as in a real run, although they are not the user's code.
_FAITHFUL = ("TensorDescriptor.__post_init__", "_Environ.__getitem__", Shape.__getitem__.__qualname__)


def ending_of(error: Exception) -> Event:
    """The end of a path on which this exception leaves the entry."""
    context = error.__context__
    if isinstance(context, Exception) and not _is_real(context):
        return ending_of(context)
    steps = _steps(error)
    own = [each for each in steps if is_users(each.tb_frame.f_code.co_filename)]
    place = place_in(own[-1].tb_frame.f_code, own[-1].tb_lasti) if own else Explorer.current.locate()
    frame, name = steps[-1].tb_frame, type(error).__name__
    instruction = dis.opname[frame.f_code.co_code[steps[-1].tb_lasti]]
    is_faithful = frame.f_code.co_qualname in _FAITHFUL
    if isinstance(error, Refused):
        return Rejected(place, f"PyTorch: {error}")
    if (is_rewritten(frame) or is_faithful) and instruction in _RAISES:
        return Rejected(place, "an assert" if isinstance(error, AssertionError) else f"a {name}")
    if isinstance(error, ZeroDivisionError):
        return Failed(place, Kind.DIV_ZERO, "the divisor is zero, which raises ZeroDivisionError")
    is_lookup = is_faithful or (is_rewritten(frame) and instruction in _LOOKUPS)
    if is_lookup and isinstance(error, ValueError | LookupError):
        return Rejected(place, f"a {name}: {error}")
    if os.environ.get("GUARDPROOF_DEBUG"):
        traceback.print_exception(error)
    return Unmodelled(place, f"code that raises {name}: {error}".partition("\n")[0])


class Watch(AbstractContextManager[None]):
    """Around code whose exceptions the wrapper may catch. Ends the path at one that may not be real."""

    def __exit__(self, kind: object, error: BaseException | None, steps: object) -> None:
        if isinstance(error, Exception) and not _is_real(error):
            Explorer.current.stop(ending_of(error))


def _is_real(error: Exception) -> bool:
    if isinstance(error, AttributeError):
        if isinstance(error.obj, ModuleType) or is_plain_object(error.obj):
            return True
        if type(error.obj) is Tensor and not hasattr(Tensor, error.name or ""):
            return True
    is_of_machine = isinstance(error, ImportError | OSError | StopIteration)
    return is_of_machine or not isinstance(ending_of(error), Unmodelled)


def _steps(error: Exception) -> list[TracebackType]:
    steps, step = [], error.__traceback__
    while step:
        steps.append(step)
        step = step.tb_next
    return steps
