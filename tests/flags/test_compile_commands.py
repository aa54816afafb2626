import json
from pathlib import Path

import pytest
from ir.support import compiled

from verifier.errors import InputError
from verifier.frontend import flags_for


def flags(folder: Path, **entry: object) -> tuple[str, ...]:
    (folder / "compile_commands.json").write_text(
        json.dumps([{"directory": str(folder), "file": "a.cu", **entry}])
    )
    return tuple(flag.replace(str(folder), "~") for flag in flags_for(folder, folder / "a.cu"))


def test_nvcc_spellings_are_understood(tmp_path: Path) -> None:
    (tmp_path / "includes.rsp").write_text('-I"my include" -isystem=third')
    command = (
        "ccache /opt/bin/nvcc -forward-unknown-to-host-compiler --options-file includes.rsp -DA=1,B"
        " --include-path x,y -Xcompiler=-fPIC,-DC=2 -gencode arch=compute_90,code=sm_90 --std c++20"
        " --expt-relaxed-constexpr -UD -x cu -c a.cu -o a.o"
    )
    assert flags(tmp_path, command=command) == (
        *("-I~/my include", "-I~/x", "-I~/y", "-isystem", "~/third"),
        *("-DA=1", "-DB=1", "-DC=2", "-UD", "-std=c++20"),
    )


def test_hipcc_spellings_are_understood(tmp_path: Path) -> None:
    arguments = ["hipcc", "-I", "../up", "-DTILE=S<1,2>", "--offload-arch=gfx942", "-mllvm", "-Dnot-a-define"]
    arguments += ["-std=gnu++17", "-funsigned-char", "-fnever-heard-of-it", "-c", "a.cu"]
    assert flags(tmp_path, arguments=arguments) == (
        f"-I{tmp_path.parent}/up",
        *("-DTILE=S<1,2>", "-std=gnu++17", "-fno-signed-char"),
    )


def test_a_build_uses_its_database_and_depends_on_it(tmp_path: Path) -> None:
    entry = {"file": "source.cu", "command": "nvcc -DN=3 -std=c++20 -c source.cu"}
    (tmp_path / "compile_commands.json").write_text(json.dumps([entry]))
    program = compiled(tmp_path, "static_assert(N == 3 && __cplusplus > 202000);", compile_commands=tmp_path)
    assert tmp_path / "compile_commands.json" in program.dependencies


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"file": "b.cu", "command": "nvcc"}, r"no entry for .*a\.cu; did you mean .*b\.cu"),
        ({}, "must be a list of objects"),
        ({"arguments": [1]}, "must be a list of objects"),
        ({"command": "nvcc '"}, "cannot split"),
        ({"command": "nvcc -I"}, "'-I' needs a value"),
        ({"command": "nvcc @absent"}, "cannot read the options file"),
        ({"command": "nvcc @loop"}, "includes itself"),
    ],
)
def test_a_wrong_entry_names_its_cause(tmp_path: Path, entry: dict[str, object], message: str) -> None:
    (tmp_path / "loop").write_text("@loop")
    with pytest.raises(InputError, match=message):
        flags(tmp_path, **entry)


def test_a_missing_or_broken_database_names_its_cause(tmp_path: Path) -> None:
    with pytest.raises(InputError, match="cannot read"):
        flags_for(tmp_path, tmp_path / "a.cu")
    (tmp_path / "compile_commands.json").write_bytes(b"[\xff")
    with pytest.raises(InputError, match="not valid JSON"):
        flags_for(tmp_path, tmp_path / "a.cu")


def test_cmake_and_clang_spellings_are_understood(tmp_path: Path) -> None:
    command = (
        """nvcc '-DTEXT="a,b"' --generate-code=arch=compute_90a,code=[compute_90a,sm_90a] """
        "-Xclang -include-pch -Xclang pch.pch -Xclang -include -Xclang first.h -c a.cu"
    )
    assert flags(tmp_path, command=command) == (
        "-include",
        "first.h",
        '-DTEXT="a,b"',
        "-D__GUARDPROOF_SM_90A=1",
    )


@pytest.mark.parametrize(
    ("text", "more"),
    [('#include "library.cu"', ()), ("#include <lib/library.cu>", ()), ("", ("lib/library.cu",))],
)
def test_an_adapter_takes_the_flags_of_the_file_it_adapts(
    tmp_path: Path, text: str, more: tuple[str]
) -> None:
    listed = tmp_path / ("library.cu" if '"' in text else "lib/library.cu")
    listed.parent.mkdir(exist_ok=True)
    listed.write_text("")
    entries = [
        {"file": "other.cu", "command": "nvcc -DN=4"},
        {"file": str(listed), "command": "nvcc -I. -DN=3"},
    ]
    (tmp_path / "compile_commands.json").write_text(json.dumps(entries))
    sources = tuple(tmp_path / name for name in more)
    text += "\nstatic_assert(N == 3);"
    compiled(tmp_path, text, compile_commands=tmp_path, more_sources=sources, host_only=True)
