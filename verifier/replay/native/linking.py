"""Joins the IR of sources that were compiled apart, as a linker joins their objects."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from verifier.replay.native.ir_text import GLOBAL, LOCAL, ModuleText, split_list, string_constant, unescape
from verifier.replay.native.renaming import own_name, set_apart
from verifier.replay.native.retarget import without_comdats

_FIRST_NUMBER = 100  # past those of the kernels that are compiled at run time
_SYMBOL = re.compile(rf"^(?:(define|declare) ([^@\n]*)({GLOBAL})\(|({GLOBAL}) = ([^\[{{<%\n]*))", re.M)
_TYPE = re.compile(rf"^({LOCAL}) = type ", re.M)
_REGISTERED = re.compile(rf"@__(?:cuda|hip)Register(?:Function|Var)\(ptr [^,]+, ptr {GLOBAL}, ptr ({GLOBAL})")
_LISTS = ("@llvm.global_ctors", "@llvm.global_dtors")
_DECLARED, _BORROWED, _WEAK, _STRONG, _OWN = range(5)


class Sides(NamedTuple):
    """The IR of one source."""

    host: str
    device: str


def named_apart(sources: Sequence[Sides]) -> list[Sides]:
    """Rename what one source defines for itself, where another has the same name."""
    if len(sources) == 1:
        return list(sources)
    hosts = _clashes([each.host for each in sources], _OWN)
    # Each source has a module of its own on the device, unless it only declares a name.
    devices = _clashes([each.device for each in sources], _STRONG)
    return [
        Sides(
            _renamed(_registering(source.host, on_device, position), on_host, position),
            _renamed(source.device, on_device, position),
        )
        for position, (source, on_host, on_device) in enumerate(zip(sources, hosts, devices, strict=True))
    ]


def linked(texts: Sequence[str]) -> ModuleText:
    """Of the definitions of a name, the first of the strongest counts."""
    joined, *others = map(ModuleText, texts)
    ranks = _ranks(texts[0]) if others else {}
    for other, text in zip(others, texts[1:], strict=True):
        for name, rank in _ranks(text).items():
            if name in _LISTS and name in ranks:
                joined.globals[name] = _appended(joined.globals[name], other.globals[name])
            elif rank > ranks.get(name, -1):
                ranks[name] = rank
                _take(joined, other, name)
        joined.types |= other.types
        joined.attributes |= other.attributes
        joined.metadata |= other.metadata
        joined.other += other.other
    return without_comdats(joined) if others else joined


def _ranks(ir: str) -> dict[str, int]:
    return {x[3] or x[4]: _rank(x[1] == "declare", x[2] or x[5] or "") for x in _SYMBOL.finditer(ir)}


def _rank(is_declaration: bool, words: str) -> int:
    if words.startswith(("internal ", "private ")) or re.match(r"external .*addrspace\(3\)", words):
        return _OWN
    if is_declaration or words.startswith(("external ", "extern_weak ")):
        return _DECLARED
    if words.startswith("available_externally "):
        return _BORROWED
    return _WEAK if words.startswith(("linkonce", "weak", "common ", "appending ")) else _STRONG


def _clashes(texts: Sequence[str], least_own: int) -> list[set[str]]:
    """The names that each text must give up. The first that has one keeps it, unless others link by it."""
    ranks = list(map(_ranks, texts))
    public = {name for each in ranks for name, rank in each.items() if rank < _OWN}
    seen, defined, clashes = set[str](), set[str](), []
    for each in ranks:
        own = {name for name, rank in each.items() if rank == _OWN and (name in seen or name in public)}
        strong = {name for name, rank in each.items() if least_own <= rank < _OWN}
        clashes.append(own | (strong & defined))
        seen |= each.keys()
        defined |= strong
    return clashes


def _renamed(ir: str, names: set[str], position: int) -> str:
    numbered = {name for name in _ranks(ir) if name[1:].isdigit()}  # these must stand in order
    own = names | numbered | set(_TYPE.findall(ir)) if position else names - numbered
    return set_apart(ir, _FIRST_NUMBER + position, own) if position or own else ir


def _registering(host: str, renamed: set[str], position: int) -> str:
    """The host tells the runtime each kernel's and each variable's name on the device."""
    holders = set(_REGISTERED.findall(host))

    def holding(line: re.Match[str]) -> str:
        name = f"@{unescape(line[2])}"
        if line[1] not in holders or name not in renamed:
            return line[0]
        return f"{line[1]} = private {string_constant(own_name(name, _FIRST_NUMBER + position)[1:])}"

    return re.sub(rf'^({GLOBAL}) = private [^"\n]*c"([^"]*)\\00".*', holding, host, flags=re.M)


def _take(joined: ModuleText, other: ModuleText, name: str) -> None:
    for table in ("functions", "globals", "declarations"):
        getattr(joined, table).pop(name, None)
        if name in getattr(other, table):
            getattr(joined, table)[name] = getattr(other, table)[name]
    joined.shared |= other.shared & {name}


def _appended(*lists: str) -> str:
    items = [item for each in lists for item in split_list(each.partition("] [")[2])]
    return f"appending global [{len(items)} x {{ i32, ptr, ptr }}] [{', '.join(items)}]"
