"""Makes checked IR fit for the processor that will run it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from verifier.replay.native.ir_text import GLOBAL, FunctionText, ModuleText, split_type
from verifier.replay.native.unwritten_checks import passing_from_memory
from verifier.targets import MAX_BLOCK_THREADS, WIDEST_ACCESS

DRIVER_PREFIX = "@guardproof_"

# Each shared variable has a fixed address on the CPU, far from all else; as in harness/cpu.cpp.
_SHARED_BASE, _SHARED_SPACING, _SLOTS = 1 << 44, 1 << 33, 8192
# The low half of an address tells its slot too, since PTX takes a shared address in 32 bits.
_SHARED_STAGGER = 1 << 20

# An aligned access within a window of harness/cpu.cpp needs no call.
_QUICK_ALLOWS = f"""
@__guardproof_windows = external global [{_SLOTS} x {{i64, i64}}]
define internal i32 @quick.allows(ptr %pointer, i64 %width, i32 %align, i32 %mode, i32 %site) alwaysinline {{
  %address = ptrtoint ptr %pointer to i64
  %number = udiv i64 %address, {_SHARED_SPACING}
  %slot = urem i64 %number, {_SLOTS}
  %window = getelementptr {{i64, i64}}, ptr @__guardproof_windows, i64 %slot
  %bounds = load {{i64, i64}}, ptr %window
  %base = extractvalue {{i64, i64}} %bounds, 0
  %bytes = extractvalue {{i64, i64}} %bounds, 1
  %offset = sub i64 %address, %base
  %starts_within = icmp ult i64 %offset, %bytes
  %rest = sub i64 %bytes, %offset
  %ends_within = icmp ule i64 %width, %rest
  %within = and i1 %starts_within, %ends_within
  %wide_align = zext i32 %align to i64
  %excess = urem i64 %address, %wide_align
  %aligned = icmp eq i64 %excess, 0
  %plain = and i1 %within, %aligned
  br i1 %plain, label %allow, label %ask
allow:
  ret i32 1
ask:
  %answer = call i32 @__guardproof_allows(ptr %pointer, i64 %width, i32 %align, i32 %mode, i32 %site)
  ret i32 %answer
}}
"""

_SHARED_ADDRESS = f"""
define internal i64 @shared.address(i64 %given) alwaysinline {{
  %low = trunc i64 %given to i32
  %centred = add i32 %low, {_SHARED_STAGGER // 2}
  %within = zext i32 %centred to i64
  %slot = udiv i64 %within, {_SHARED_STAGGER}
  %start = mul i64 %slot, {_SHARED_SPACING}
  %offset = add i64 %start, %within
  %address = add i64 %offset, {_SHARED_BASE + _SHARED_SPACING // 2 - _SHARED_STAGGER // 2}
  ret i64 %address
}}
"""
_SHARED_ADDRESS_ON_A_GPU = """
define internal i64 @shared.address(i64 %given) alwaysinline {
  %low = trunc i64 %given to i32
  %shared = inttoptr i32 %low to ptr addrspace(3)
  %generic = addrspacecast ptr addrspace(3) %shared to ptr
  %address = ptrtoint ptr %generic to i64
  ret i64 %address
}
"""

_LINKAGE = re.compile(
    r"^(?:(?:internal|private|linkonce_odr|linkonce|weak_odr|weak|available_externally"
    r"|dso_local|hidden|protected) )*"
)
_KERNEL = re.compile(r"\b(?:amdgpu|ptx)_kernel ")
_COMDAT = re.compile(r',? comdat(?:\(\$(?:"[^"]*"|[^)]*)\))?(?=,| |$)')
# With these an optimiser may assume that the faults we look for cannot happen.
_PROMISES = re.compile(
    r" (?:inbounds|nsw|nuw|nusw|noundef|nonnull|noalias|exact|mustprogress|willreturn"
    r"|dereferenceable\(\d+\)|syncscope\(\"[^\"]*\"\))(?= )"
)
_MATH_INTRINSIC = re.compile(
    r"@llvm\.(pow|exp|exp2|exp10|log|log2|log10|a?sinh?|a?cosh?|a?tanh?|atan2|ldexp)\.f(32|64)"
)
# harness/heap.cpp has its own version of each.
_HEAP = ("malloc", "calloc", "realloc", "free", "_Znwm", "_Znam", "_ZdlPv", "_ZdlPvm", "_ZdaPv", "_ZdaPvm")
_C_TYPES = {"float": "float", "double": "double", "i32": "int", "i64": "long long", "void": "void"}


@dataclass(frozen=True)
class NativeKernel:
    symbol: str
    name: str
    max_threads: int
    shared_bytes: int
    synchronises: bool
    layout: tuple[int, ...]  # where each argument starts when they are packed, and where the last ends


def is_kernel(function: FunctionText) -> bool:
    return bool(_KERNEL.search(function.header))


def kernels_of(module: ModuleText, names: dict[str, str]) -> list[NativeKernel]:
    kernels = []
    for symbol, function in module.functions.items():
        if is_kernel(function):
            attributes = module.attributes[re.findall(r" (#\d+)", function.header)[0]]
            bound = re.search(r'"(?:nvvm.maxntid"="|amdgpu-flat-work-group-size"="\d+,)(\d+)', attributes)
            used = module.reachable([symbol])
            shared = sum(module.size(module.global_type(name)) for name in used & module.shared)
            meets = any(
                re.match(r"@(__guardproof_(barrier|shuffle|ballot)|.*s\.barrier|llvm\.amdgcn\.ballot)", name)
                for name in used
            )
            threads = int(bound[1]) if bound else MAX_BLOCK_THREADS
            kernels.append(
                NativeKernel(symbol, names[symbol], threads, shared, meets, _layout(module, function))
            )
    return kernels


def _layout(module: ModuleText, kernel: FunctionText) -> tuple[int, ...]:
    starts, end = [], 0
    for parameter in kernel.parameters:
        copied = re.search(r" by(?:val|ref)\((.*)\) align (\d+)", parameter)
        type_ = copied[1] if copied else split_type(parameter)[0]
        starts.append(end + -end % (int(copied[2]) if copied else module.alignment(type_)))
        end = starts[-1] + module.size(type_)
    return (*starts, end)


def variables_of(module: ModuleText) -> list[str]:
    """Return the device's variables that the host may read or write."""
    return [name for name, body in module.globals.items() if "externally_initialized " in body]


def shared_address(module: ModuleText, name: str, skews: Mapping[str, int]) -> int:
    """All dynamic shared memory starts at one address, which is the lowest."""
    is_dynamic = module.globals[name].startswith("external ")
    slot = 0 if is_dynamic else 1 + sorted(module.shared).index(name)
    start = _SHARED_BASE + slot * (_SHARED_SPACING + _SHARED_STAGGER) + _SHARED_SPACING // 2
    return start + skews.get(name, 0)


def for_host(module: ModuleText, device_variables: list[str]) -> str:
    """Hide all but the driver, so that nothing clashes with a real runtime and unused code is dropped."""
    for function in module.functions.values():
        _set_linkage(function, "" if function.name.startswith(DRIVER_PREFIX) else "internal ")
    module.other.append(_globals_table(module, device_variables))
    text = _substitute(_text(module), _heap_functions(module))
    text = re.sub(r"@__(?:cuda|hip)((?:Register|Unregister)\w+)", r"@__guardproof_\1", text)
    return re.sub(r', section "\.(?:nv|hip)[^"]*"', "", text)


def _globals_table(module: ModuleText, device_variables: list[str]) -> str:
    """The globals that no kernel may touch. The linker may merge an unnamed one with the device's."""
    rows = [
        f"{{ ptr, i64 }} {{ ptr {name}, i64 {size} }}"
        for name, body in module.globals.items()
        if not re.match(r"external |appending |[a-z_ ]*(?:unnamed_addr|thread_local|alias)\b", body)
        and name not in device_variables
        and (size := module.size(module.global_type(name)))
    ]
    rows.append("{ ptr, i64 } zeroinitializer")
    return f"@__guardproof_host_globals = constant [{len(rows)} x {{ ptr, i64 }}] [{', '.join(rows)}]"


def _heap_functions(module: ModuleText) -> dict[str, str]:
    return {f"@{name}": f"@__guardproof_heap_{name}" for name in _HEAP if f"@{name}" in module.declarations}


def device_for_cpu(
    module: ModuleText, kernels: list[NativeKernel], skews: Mapping[str, int], passes_marks: bool
) -> str:
    addresses = {
        name: f"inttoptr (i64 {shared_address(module, name, skews)} to ptr)" for name in module.shared
    }
    variables = variables_of(module)
    _generalise(module)
    for name in module.shared:
        del module.globals[name]
    for name, body in module.globals.items():
        if not body.startswith("external "):
            module.globals[name] = _LINKAGE.sub("internal ", body)
    for function in module.functions.values():
        _set_linkage(function, "internal ")
        function.header = _KERNEL.sub("", function.header)
    for kernel in kernels:
        module.other.append(_kernel_caller(module, module.functions[kernel.symbol], passes_marks))
    module.declarations.pop("@__guardproof_index", None)
    module.other += [
        _table("@__guardproof_kernels", [_caller_name(kernel.symbol) for kernel in kernels]),
        _table("@__guardproof_variables", variables),
        "@__guardproof_indices = external global [12 x i32]",
        "define internal i32 @__guardproof_index(i32 %which) alwaysinline {",
        "  %address = getelementptr i32, ptr @__guardproof_indices, i32 %which",
        "  %index = load i32, ptr %address",
        "  ret i32 %index\n}",
    ]
    text = _text(module).replace("call i32 @__guardproof_allows(", "call i32 @quick.allows(")
    return _substitute(text, addresses | _heap_functions(module)) + _QUICK_ALLOWS + _SHARED_ADDRESS


def device_for_ptx(module: ModuleText, skews: Mapping[str, int]) -> tuple[str, str]:
    """Return the IR, and CUDA source for the maths that only the toolkit has."""
    _generalise(module)
    for function in module.functions.values():
        _set_linkage(function, "" if is_kernel(function) else "internal ")
        function.header = _KERNEL.sub("ptx_kernel ", function.header)
    shared, renamed = [], _heap_functions(module)
    for name in sorted(module.shared):
        size, body = module.size(module.global_type(name)), module.globals.pop(name)
        renamed[name] = f"addrspacecast (ptr addrspace(3) {name} to ptr)"
        if skew := skews.get(name):
            body = f"global [{skew + size} x i8] undef, align {WIDEST_ACCESS}"
            renamed[name] = f"getelementptr (i8, ptr {renamed[name]}, i64 {skew})"
        body = body if body.startswith("external ") else _LINKAGE.sub("internal ", body)
        shared.append(f"{name} = {body.replace('global ', 'addrspace(3) global ', 1)}\n")
    wrappers = ["// The maths that the checked kernels call."]
    for name, declaration in module.declarations.items():
        if wrapper := _math_wrapper(name, declaration, len(wrappers)):
            renamed[name] = f"@__guardproof_math_{len(wrappers)}"
            module.declarations[name] = re.sub(r" #\d+$", "", declaration)
            wrappers.append(wrapper)
    ir = _substitute(_text(module), renamed) + "".join(shared) + _SHARED_ADDRESS_ON_A_GPU
    return ir, "\n".join([*wrappers, ""])


def _math_wrapper(symbol: str, declaration: str, number: int) -> str | None:
    intrinsic = _MATH_INTRINSIC.match(symbol)
    name = intrinsic[1] + "f" * (intrinsic[2] == "32") if intrinsic else symbol[1:]
    head, _, tail = _PROMISES.sub("", declaration.replace(" noundef", "")).partition(f" {symbol}(")
    types = [head.split()[-1], *(part.split()[0] for part in tail.rpartition(")")[0].split(",") if part)]
    is_maths = re.fullmatch(r"[a-z][a-z0-9]*", name) and {"float", "double"} & set(types)
    if not is_maths or not set(types) <= _C_TYPES.keys():
        return None
    parameters = ", ".join(f"{_C_TYPES[type_]} a{i}" for i, type_ in enumerate(types[1:]))
    call = f"{name}({', '.join(f'a{i}' for i in range(len(types) - 1))})"
    heading = f"{_C_TYPES[types[0]]} __guardproof_math_{number}({parameters})"
    return f'extern "C" __device__ {heading} {{ return {call}; }}'


def without_comdats(module: ModuleText) -> ModuleText:
    """They tell a linker which copies to drop, and there is only one module."""
    module.other = [line for line in module.other if not line.startswith("$")]
    for name, body in module.globals.items():
        module.globals[name] = _COMDAT.sub("", body) if 'c"' not in body or ", comdat" in body else body
    for function in module.functions.values():
        function.header = _COMDAT.sub("", function.header)
    return module


def _generalise(module: ModuleText) -> None:
    """Drop what ties device code to one GPU."""
    module.attributes = dict.fromkeys(module.attributes, "{ convergent nounwind }")
    for name, body in without_comdats(module).globals.items():
        module.globals[name] = body.replace(
            "externally_initialized constant", "externally_initialized global"
        )
    for function in module.functions.values():
        function.header = function.header.replace(" byref(", " byval(")
        for step in function.body:
            step.text = step.text.replace(" byref(", " byval(")


def _set_linkage(function: FunctionText, linkage: str) -> None:
    rest = _LINKAGE.sub(linkage, function.header.removeprefix("define "))
    function.header = "define " + _COMDAT.sub("", rest)


def _text(module: ModuleText) -> str:
    module.globals.pop("@llvm.compiler.used", None)
    module.globals.pop("@llvm.used", None)
    module.globals.pop("@__hip_cuid_", None)
    lines = module.text().split("\n")
    return "\n".join(line if line.startswith("@") else _PROMISES.sub("", line) for line in lines)


def _substitute(text: str, symbols: dict[str, str]) -> str:
    return re.sub(rf'{GLOBAL}|"[^"]*"', lambda match: symbols.get(match[0], match[0]), text)


def _table(name: str, symbols: list[str]) -> str:
    return f"{name} = constant [{len(symbols)} x ptr] [{', '.join(f'ptr {symbol}' for symbol in symbols)}]"


def _caller_name(symbol: str) -> str:
    return '@"call.' + symbol.strip('@"') + '"'


def _kernel_caller(module: ModuleText, kernel: FunctionText, passes_marks: bool) -> str:
    """A function that takes a launch's array of pointers to the arguments."""
    lines = [f"define internal void {_caller_name(kernel.name)}(ptr %arguments) {{"]
    passed = []
    for number, parameter in enumerate(kernel.parameters):
        lines.append(f"%slot{number} = getelementptr ptr, ptr %arguments, i64 {number}")
        lines.append(f"%address{number} = load ptr, ptr %slot{number}")
        if passes_marks:
            lines += passing_from_memory(module, number, parameter, f"%address{number}")
        if " byval(" not in parameter:
            lines.append(f"%value{number} = load {split_type(parameter)[0]}, ptr %address{number}, align 1")
        passed.append(
            f"{parameter.rpartition(' ')[0]} %{'address' if ' byval(' in parameter else 'value'}{number}"
        )
    return "\n  ".join([*lines, f"call void {kernel.name}({', '.join(passed)})", "ret void\n}"])
