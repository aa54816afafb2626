"""Compiles one source, and reads its index from the IR."""

import os
import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from pathlib import Path

from verifier.errors import InputError
from verifier.flags.includes import reachable, text_of
from verifier.frontend import is_bundled
from verifier.frontend.clang_program import STUB
from verifier.frontend.omissions import UNCOMPILED
from verifier.frontend.outline import functions_in
from verifier.frontend.signatures import read_signature
from verifier.frontend.torch.parameters import Role, taken_as, takes_objects
from verifier.results import Place, Verdict
from verifier.run.includes import search_of
from verifier.scan.index import LAUNCH, FileIndex, HostFunction, Initialiser, plain_name
from verifier.scan.programs import LinkedProgram, build_for
from verifier.spec import Spec

_LAUNCHES = re.compile(r"__guardproof_launch\w*")
_REGISTERS = re.compile(r"_ZN12__guardproof5torch8Registry(?:3def|4impl|2op|10def_static|C[12])I")
_KEEPS_BACKWARD = re.compile(r"_ZN5torch8autograd8FunctionI.*11backward_ofI")
_BLOCK = re.compile(r"_Z(?:N[^I]*?)?L?\d+guardproof_registration_\d+I")
_BLOCK_MACRO = re.compile(r"\w*(?:TORCH_LIBRARY|PYBIND11_MODULE)\w*")
_MAY_LAUNCH = re.compile(rb"<<<|[Ll]aunch|\b(?!\w*(?:CHECK|ASSERT|LOG))[A-Z][A-Z\d_]{3,}\s*\(")


def index_of(unit: Spec) -> tuple[FileIndex, tuple[Path, ...]]:
    try:
        program = LinkedProgram([build_for(unit, {})], {})
    except InputError as error:
        read = (Path(each) for each in sorted(reachable(search_of(unit, {})).paths) if os.path.isfile(each))
        index = FileIndex(str(unit.source), {}, Verdict.UNKNOWN, problem=str(error), is_rejected=True)
        return index, tuple(read)
    return _Indexer(unit.source, program).index(), program.dependencies


class _Indexer:
    def __init__(self, source: Path, program: LinkedProgram) -> None:
        self._source, self._program, self._unit = source, program, program.host.units[0]
        self._references = cache(program.host.references)
        self._is_own, self._kernel = cache(self._is_users), cache(self._kernel_name)

    def index(self) -> FileIndex:
        unit, program = self._unit, self._program
        blocks = self._blocks()
        taken = self._reached([x for block in blocks for x in unit.addresses_taken(block)], self._table_items)
        taken += self._backwards
        registered = [
            each
            for each in dict.fromkeys(taken)
            if each in unit.declarations or (each in unit.functions and self._is_named(each))
        ]
        registered += program.lambdas
        named = [each for each in unit.functions if self._is_named(each) and each not in blocks]
        named += program.lambdas
        reached = {each: self._reached([each], self._references) for each in named}
        listed = {
            symbol
            for symbol, found in reached.items()
            if unit.is_exported(symbol) or symbol in registered or self._kernels(found) or UNCOMPILED in found
        }
        exported = (each for each in unit.variables if unit.is_exported(each) and self._is_own(each))
        lost = [each for each in program.omissions if _BLOCK_MACRO.fullmatch(each.function)]
        return FileIndex(
            str(self._source),
            {},
            Verdict.UNKNOWN,
            kernels=tuple(each for each in self._kernels(unit.functions) if each != LAUNCH),
            functions=tuple(self._function(each, reached[each], listed) for each in named if each in listed),
            variables=tuple(
                (each, self._outward(self._reached([each], self._references), listed)) for each in exported
            ),
            stubs=tuple(each for each in unit.functions if STUB in each and not unit.is_local(each)),
            initialisers=tuple(self._initialisers(listed)),
            registered=tuple(map(self._global_name, registered)),
            problem=f"{self._source.name} does not compile: {lost[0].reason}" if lost else "",
            is_rejected=bool(lost),
        )

    def _blocks(self) -> list[str]:
        """The functions that register operators, themselves or through others."""
        own = [each for each in self._unit.functions if self._is_own(each)]
        blocks = [each for each in own if _BLOCK.match(each)]
        blocks += (each for each in own if any(map(_REGISTERS.match, self._references(each))))
        return self._reached(blocks, lambda block: [each for each in own if block in self._references(each)])

    def _table_items(self, symbol: str) -> list[str]:
        return self._references(symbol) if symbol in self._unit.variables and self._is_own(symbol) else []

    @cached_property
    def _backwards(self) -> list[str]:
        """Those of autograd's functions."""
        keepers = filter(_KEEPS_BACKWARD.match, self._unit.functions)
        return [each for keeper in keepers for each in self._unit.addresses_taken(keeper)]

    def _function(self, symbol: str, reached: list[str], listed: set[str]) -> HostFunction:
        unit, as_lambda = self._unit, self._program.lambdas.get(symbol)
        signature = as_lambda or read_signature(self._program.host, symbol)
        roles = [taken_as(each.type).role for each in signature.parameters]
        simple = [
            each.name
            for each, role in zip(signature.parameters, roles, strict=True)
            if role is not Role.OTHER or each.type.kind in ("pointer", "reference", "struct")
        ]
        is_broken = UNCOMPILED in self._references(symbol)
        words = _words_of(signature.place, signature.name) if is_broken else b""
        is_overloaded = len(self._overloads().get(signature.name, ())) > 1

        def within(each: str) -> list[str]:
            return self._references(each) if each == symbol or each not in listed else []

        return HostFunction(
            self._global_name(symbol),
            str(signature) if is_overloaded else signature.name,
            signature.place,
            self._outward(reached[1:], listed),
            (*self._kernels(reached), *[LAUNCH] * bool(_MAY_LAUNCH.search(words))),
            unit.is_exported(symbol),
            any(each.name == "this" for each in signature.parameters),
            tuple(simple),
            signature.result.kind in ("bool", "enum") and 0 < len(simple) == len(roles),
            takes_objects(signature),
            tuple(dict.fromkeys(each.decode() for each in re.findall(rb"[A-Za-z_]\w*", words))),
            as_lambda is not None,
            symbol in self._backwards,
            bool(self._kernels(self._reached([symbol], within))),
        )

    @cache  # noqa: B019 (it lives as long as its process)
    def _overloads(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for symbol in filter(self._is_named, self._unit.functions):
            found.setdefault(self._unit.source_name(symbol), []).append(symbol)
        return found

    def _initialisers(self, listed: set[str]) -> Iterable[Initialiser]:
        def called(symbol: str) -> list[str]:
            taken = self._unit.addresses_taken(symbol) if symbol in self._unit.functions else ()
            return [f for f in self._references(symbol) if f not in taken or f in self._unit.variables]

        for symbol in self._program.host.initializers:
            run, reached = self._reached([symbol], called), self._reached([symbol], self._references)
            if sets := [self._global_name(each) for each in run if self._is_mutable(each)]:
                is_contained = not any(map(self._is_foreign, run))
                yield Initialiser(
                    symbol, is_contained, tuple(sets), self._outward(reached, listed), self._kernels(reached)
                )

    def _is_foreign(self, symbol: str) -> bool:
        """Whether it is a function with no body here, or a variable that is not the user's."""
        if symbol in self._unit.declarations:
            return not symbol.startswith(("llvm.", "__ubsan", "__cxa_atexit", "__gxx_personality"))
        variable = self._program.host.variable(symbol)
        is_bookkeeping = symbol.startswith(("_ZGV", "__dso_handle")) or symbol.isdigit()
        return bool(variable and not variable.constant and not is_bookkeeping and not self._is_own(symbol))

    def _reached(self, roots: list[str], edges: Callable[[str], list[str]]) -> list[str]:
        found, seen = roots, set(roots)
        for symbol in found:
            fresh = [each for each in edges(symbol) if each not in seen]
            seen.update(fresh)
            found += fresh
        return found

    def _outward(self, reached: Iterable[str], listed: set[str]) -> tuple[str, ...]:
        unit = self._unit
        return tuple(
            self._global_name(each)
            for each in reached
            if each in listed
            or self._is_mutable(each)
            or (
                each in unit.declarations
                and not each.startswith(("llvm.", "__ubsan", "__cxa", "_ZNSt", "_ZSt"))
            )
            or (each in unit.variables and not unit.strength(each))
        )

    def _global_name(self, symbol: str) -> str:
        return f"{symbol}#{self._source}" if self._unit.is_local(symbol) else symbol

    def _is_mutable(self, symbol: str) -> bool:
        variable = self._is_own(symbol) and self._program.host.variable(symbol)
        return bool(variable and not variable.constant)

    def _is_users(self, symbol: str) -> bool:
        node = self._unit.debug_node(symbol)
        return node is not None and not is_bundled(self._unit.metadata.file(node))

    def _is_named(self, symbol: str) -> bool:
        """Whether it is a host function that the user wrote, and that a spec could name."""
        if (
            STUB in symbol
            or symbol.startswith(("_ZZ", "__cxx_global", "_GLOBAL__"))
            or not self._is_own(symbol)
        ):
            return False
        node = self._unit.debug_node(symbol)
        name = self._unit.source_name(symbol)
        return bool(node and "DIFlagArtificial" not in node.word("flags") and "(lambda" not in name)

    def _kernel_name(self, symbol: str) -> str | None:
        if STUB in symbol:
            return plain_name(self._program.kernel_name(symbol))
        return LAUNCH if _LAUNCHES.fullmatch(symbol) else None

    def _kernels(self, symbols: Iterable[str]) -> tuple[str, ...]:
        names = dict.fromkeys(filter(None, map(self._kernel, symbols)))
        return tuple(each for each in names if each != LAUNCH or len(names) == 1)


def _words_of(place: Place, name: str) -> bytes:
    """The bodies of the functions of this name in its file, or else the whole file."""
    text, own = text_of(place.file), plain_name(name).rpartition("::")[2]
    bodies = [text[each.body.start : each.body.stop] for each in functions_in(text) if each.name == own]
    return b" ".join(bodies) if bodies else text
