"""Drops what the driver cannot reach, and stands in for what has no definition."""

import ctypes
import re
from functools import cache

from verifier.frontend.omissions import UNCOMPILED
from verifier.ir.names import readable
from verifier.replay.native.ir_text import GLOBAL, ModuleText, unescape
from verifier.replay.native.retarget import DRIVER_PREFIX, is_kernel, variables_of
from verifier.replay.native.sites import UNMODELLED, Checker, CheckSite, Sites
from verifier.results import Place

_VIRTUAL_TABLE, _VIRTUAL_FUNCTION, _VIRTUAL_SLOTS = "@_ZTV", "@missing_virtual_function", 256
_REGISTRATION = re.compile(r"@__(?:cuda|hip)RegisterFunction$")
# What the harness, the C++ libraries and the static part of the C library define.
_PROVIDED = re.compile(
    r"llvm\.|__(?:guardproof(?!_uncompiled)|cxa|gxx|ubsan|assert|atomic|dynamic_cast|dso_handle|(?:cuda|hip)(?:Unr|R)egister)"
    r"|_Unwind_|(?:atexit|at_quick_exit|pthread_atfork|[fl]?stat(?:64)?|vprintf)$|_Z(?:n[wa]|d[la])"
    r"|_Z(?:T[VISTC]|T[hv][\dn_]+)?N?[KVRO]*(?:S[tabsiod]|10__cxxabiv1)|_ZT[IS][PK]*[a-zD]"
)


def drop_unreachable(host: ModuleText, device: ModuleText) -> None:
    """A kernel stays only if the host can launch it: being registered does not count."""
    registrations = {}
    for step in (step for function in host.functions.values() for step in function.body):
        if "RegisterFunction(" in step.text and _REGISTRATION.match(step.call()[0]):
            registrations[step.text] = step
            step.text = ""
    roots = [*(name for name in host.functions if name.startswith(DRIVER_PREFIX)), "@llvm.global_ctors"]
    used, unlaunched = host.reachable([*roots, "@llvm.global_dtors"]), set()
    for text, step in registrations.items():
        function, handle, name = re.findall(GLOBAL, text)[:3]
        if handle in used:
            step.text = text
            used |= {function, name}
        else:
            step.remove()
            unlaunched.add(unescape(re.findall(r'c"(.*?)\\00', host.globals[name])[0]))
    _keep(host, used)
    kernels = [name for name, function in device.functions.items() if is_kernel(function)]
    launched = (name for name in kernels if name.strip('@"') not in unlaunched)
    _keep(device, device.reachable([*launched, *variables_of(device)]))


def _keep(module: ModuleText, used: set[str]) -> None:
    module.functions = {name: each for name, each in module.functions.items() if name in used}
    module.globals = {name: each for name, each in module.globals.items() if name in used}
    module.declarations = {name: each for name, each in module.declarations.items() if name in used}
    module.shared &= used


def check_undefined_variables(checker: Checker, undefined: set[str]) -> None:
    for step in checker.function.body if undefined else ():
        if step.opcode != "phi":
            for name in undefined.intersection(re.findall(GLOBAL, step.text)):
                if not name.startswith(_VIRTUAL_TABLE):  # a constructor only stores its address
                    checker.check(step, "true", UNMODELLED, _lack_of(name))


def undefined_variables(module: ModuleText) -> set[str]:
    names = (name for name, body in module.globals.items() if body.startswith("external "))
    return {name for name in names if name not in module.shared and not _is_provided(name)}


def define_missing(module: ModuleText, sites: Sites) -> None:
    """A run that reaches one of these ends as not run."""
    for name in undefined_variables(module):
        module.globals[name] = "internal global i8 0"
        if name.startswith(_VIRTUAL_TABLE):
            slots = ", ".join([f"ptr {_VIRTUAL_FUNCTION}"] * _VIRTUAL_SLOTS)
            module.globals[name] = f"internal constant [{_VIRTUAL_SLOTS} x ptr] [{slots}]"
            module.declarations[_VIRTUAL_FUNCTION] = f"declare void {_VIRTUAL_FUNCTION}()"
    for name, body in module.globals.items():  # clang's copy of one that a missing source defines
        if body.startswith("available_externally ") and not _is_provided(name):
            module.globals[name] = re.sub(r"^\w+ (?:dso_local |hidden )*", "internal ", body)
    for name, declaration in list(module.declarations.items()):
        if not _is_provided(name) and " extern_weak " not in declaration:
            del module.declarations[name]
            head = re.sub(r"^declare (?:dso_local |hidden |protected )*|(?<=\))[^()]*$", "", declaration)
            site = sites.add(CheckSite(Place("", 0), UNMODELLED, _lack_of(name)))
            module.other.append(
                f"define internal {head} {{\n  call void @__guardproof_report(i32 {site}, i64 0, i64 0)\n"
                "  call void @__guardproof_halt()\n  unreachable\n}"
            )


def _lack_of(symbol: str) -> str:
    if symbol == _VIRTUAL_FUNCTION:
        return "a virtual function whose class has no definition"
    if symbol == f"@{UNCOMPILED}":
        return "a function that does not compile"
    name = symbol.strip('@"')
    return f"'{readable(name).partition(' (_Z')[0]}' has no definition"


@cache
def _is_provided(symbol: str) -> bool:
    name = symbol.strip('@"')
    if _PROVIDED.match(name):
        return True
    try:
        ctypes.CDLL("libm.so.6")[name]  # which also finds all of libc
    except AttributeError:
        return False
    except OSError:  # Another machine will link it.
        return not name.startswith("_Z")
    return True
