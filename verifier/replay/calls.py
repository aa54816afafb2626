"""Writes the C++ that calls the setup, the guards and the entry with the values of a case."""

import json

from verifier.errors import InputError, nearest
from verifier.frontend import ClangProgram, CType, Parameter, Signature
from verifier.frontend.compiler import INSTANCE_WORD, split_overload
from verifier.frontend.leaves import leaves, object_of
from verifier.replay.native.sites import DRIVER_FILE
from verifier.results import Place
from verifier.spec import Spec
from verifier.spec.model import INSTANCE
from verifier.spec.names import opened_parameters
from verifier.spec.schema import TYPE_TEXT

_INTEGERS = {1: "unsigned char", 2: "unsigned short", 4: "unsigned", 8: "unsigned long long"}
_FLOATS = {4: "float", 8: "double"}
_VALUES = "const guardproof::Value* guardproof_values"
_RESULT = "guardproof::Returned* guardproof_result"


def drivers_for(spec: Spec, entry: Signature, program: ClangProgram, sources: int) -> list[str]:
    """The text that follows each source. That of the first defines what harness/call.h declares."""
    writers = [_Calls(spec, entry) for _ in range(sources)]

    def called(name: str, role: str) -> str:
        signature, has_values = program.signature(name, role), role != "setup"
        position = program.source_naming(name, signature)
        call = writers[position].call(name, signature, has_values, program.is_overloaded(name, signature))
        if not position:
            return call
        function = f"guardproof_call_{position}_{len(writers[position].definitions)}"
        head = f"guardproof::Returned {function}({_VALUES})"
        writers[position].definitions += f"{head} {{ return {call}; }}\n"
        writers[0].definitions += f"{head};\n"
        return f"{function}({'guardproof_values' if has_values else 'nullptr'})"

    guards = [called(name, "guard") for name in spec.guards]
    setup = called(spec.setup, "setup") if spec.setup else "{}"
    run = called(spec.entry, "entry")
    writers[0].definitions += f"""\
extern "C" void guardproof_setup({_RESULT}) {{ *guardproof_result = {setup}; }}
extern "C" bool guardproof_guard({_VALUES}) {{
  return {" && ".join(f"!{guard}.failed" for guard in guards) or "true"};
}}
extern "C" void guardproof_entry({_VALUES}, {_RESULT}) {{
  *guardproof_result = {run};
}}
"""
    return [each.definitions and f'#line 1 "{DRIVER_FILE}"\n{each.definitions}' for each in writers]


class _Calls:
    def __init__(self, spec: Spec, entry: Signature) -> None:
        """`entry` is flattened, so that each of its parameters has one value."""
        self._spec, self._opened = spec, opened_parameters(spec)
        self._positions = {parameter.name: number for number, parameter in enumerate(entry.parameters)}
        self._types = {parameter.name: parameter.type for parameter in entry.parameters}
        self.definitions = ""  # which must precede the calls

    def call(self, spelled: str, signature: Signature, has_values: bool, is_overloaded: bool) -> str:
        """A name comes from the compiler, but for a template's arguments, and holds nothing but a name."""
        plain = split_overload(spelled)[0]
        name = (
            plain
            if "<" in plain and plain != signature.name and "<" in signature.name
            else f"::{signature.name}"
        )
        if not TYPE_TEXT.fullmatch(name):
            raise InputError(f"a replay cannot call '{name}'")
        function = f"&{name}"
        if is_overloaded:
            types = ", ".join(parameter.type.spelling for parameter in signature.parameters)
            function = f"guardproof::Overload<{types}>::of({function})"
        known = self._positions if has_values else {}
        for leaf in (leaf for each in signature.parameters for leaf in leaves(each, self._opened)):
            if leaf.name not in known:
                hint = nearest(leaf.name, known)
                raise InputError(f"{signature.name} takes '{leaf.name}', which the entry does not{hint}")
        arguments = (self._argument(each, signature.place) for each in signature.parameters)
        call = f"guardproof::call({', '.join([function, *arguments])})"
        return self._for_instance(call) if self._spec.instances and INSTANCE_WORD.search(name) else call

    def _value(self, name: str) -> str:
        return f"guardproof_values[{self._positions[name]}]"

    def _converted(self, name: str, wanted: CType, head: Place) -> str:
        """Where a guard takes a narrower type than the entry, the checks see that as on the guard's line."""
        given, value = self._types[name], self._value(name)
        if given.kind != "int" or wanted.kind != "int" or wanted.size >= given.size:
            return value
        function = f"guardproof_narrowed_{len(self.definitions)}"
        self.definitions += f"""\
#line {head.line or 1} {json.dumps(head.file, ensure_ascii=False)}
static {_spelled(wanted)} {function}({_spelled(given)} wide) {{ return wide; }}
#line 1 "{DRIVER_FILE}"
"""
        return f"({function}({value}.bits), {value})"

    def _argument(self, parameter: Parameter, head: Place) -> str:
        whole = object_of(parameter, self._opened)
        if whole is None or whole.kind not in ("struct", "array"):
            return self._converted(parameter.name, parameter.type, head)
        puts = (
            f".put<{_held_as(leaf.type)}>({leaf.offset}, {self._converted(leaf.name, leaf.type, head)})"
            for leaf in leaves(parameter, self._opened)
        )
        return f"guardproof::Object<{max(whole.size, 1)}>(){''.join(puts)}.address()"

    def _for_instance(self, call: str) -> str:
        name = f"guardproof_each_{len(self.definitions)}"
        self.definitions += f"""\
template <template <class...> class GuardproofList, class... Instance>
guardproof::Returned {name}(GuardproofList<Instance...>*, const guardproof::Value* guardproof_values) {{
  guardproof::Returned result{{}};
  unsigned long long position = 0;
  ((position++ == {self._value(INSTANCE)}.bits ? void(result = {call}) : void()), ...);
  return result;
}}
"""
        return f"{name}(static_cast<{self._spec.instances}*>(nullptr), guardproof_values)"


def _spelled(integer: CType) -> str:
    unsigned = _INTEGERS[integer.size]
    return unsigned.replace("unsigned", "signed") if integer.signed else unsigned


def _held_as(type: CType) -> str:
    """A 16-bit float has no type that every compiler knows, so it is left at zero."""
    return (_FLOATS.get(type.size) if type.kind == "float" else None) or _INTEGERS[type.size]
