from pathlib import Path

import pytest
from frontend.header_names import forwarders, header_names
from ir.support import assert_module_is_well_formed, compiled

from verifier.frontend import Build, compile_program, toolchain

CCCL_HEADERS = """
    cub/cub.cuh cub/device/device_scan.cuh cuda/bit cuda/functional cuda/std/array cuda/std/cmath
    cuda/std/complex cuda/std/limits cuda/std/optional cuda/std/span cuda/std/tuple
"""
SYSTEM_HEADERS = """
    alloca.h assert.h atomic bitset cctype chrono cinttypes complex cstdarg ctime deque dlfcn.h fstream
    iomanip malloc.h math.h mutex queue random set stdlib.h string.h strings.h sys/time.h thread
    unistd.h variant
"""


@pytest.mark.parametrize("target", ["sm_90", "gfx942"])
def test_everyday_code_compiles_and_needs_no_function_that_lacks_a_body(target: str) -> None:
    program = compile_program(Build(Path(__file__).with_name("everyday.cu"), target))
    assert_module_is_well_formed(program.host)
    assert_module_is_well_formed(program.device)
    device = program.device
    absent = [
        each for each in device.reachable(device.function_symbols()) if each in device.units[0].declarations
    ]
    assert {device.source_name(each) for each in absent if each.startswith("_Z")} <= {
        "operator new[]",
        "operator delete[]",
    }


@pytest.mark.parametrize(("target", "std"), [("sm_80", "c++17"), ("gfx1100", "c++20")])
def test_all_headers_compile_together_with_the_systems(tmp_path: Path, target: str, std: str) -> None:
    ours = [*header_names(of_torch=False), *CCCL_HEADERS.split()]
    text = "".join(f"#include <{name}>\n" for name in (*ours, *SYSTEM_HEADERS.split())) + "void f() {}"
    assert compiled(tmp_path, text, target, std=std, keep=("f",)).signature("f").name == "f"


def test_each_forwarder_names_a_header_that_can_be_read_under_two_names() -> None:
    assert len(forwarders()) == toolchain.FORWARDERS.read_text().count("type: file")
    for name, header in forwarders().items():
        text = (toolchain.HEADERS / header).read_text()
        assert "#pragma once" in text and "include_next" not in text, header
        assert not (toolchain.HEADERS / name).exists()
