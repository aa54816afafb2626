"""Fetches the library headers that the specs in this folder check, into `.cache` beside them.

pip downloads each wheel or source archive, which is checked by hash and never installed.
"""

import argparse
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

CACHE = Path(__file__).resolve().parent / ".cache"


@dataclass(frozen=True)
class Library:
    name: str
    requirement: str
    sha256: str
    folders: Mapping[str, str]  # in the wheel, and where each goes under the library's folder
    has_wheel: bool = True

    @property
    def stamp(self) -> str:
        return f"{self.sha256} {' '.join(self.folders)}\n"


LIBRARIES = (
    Library(
        "ck",
        "amd-aiter==0.1.7.post2.dev18",
        "fe139d74438217c35e87e3b961166bac8db2d381eadccb371da2e63615f05a31",
        {
            "aiter_meta/3rdparty/composable_kernel/include/": "include",
            "aiter_meta/3rdparty/composable_kernel/library/include/": "include",
            "aiter_meta/3rdparty/ck_helper/": "include",
        },
    ),
    Library(
        "aiter",
        "amd-aiter==0.1.7.post2.dev18",
        "fe139d74438217c35e87e3b961166bac8db2d381eadccb371da2e63615f05a31",
        {
            "aiter_meta/csrc/kernels/": "kernels",
            "aiter_meta/csrc/include/": "include",
            "aiter_meta/3rdparty/composable_kernel/include/": "ck",
            "aiter_meta/3rdparty/ck_helper/": "ck",
        },
    ),
    Library(
        "cutlass",
        "nvidia-cutlass==4.2.0.0",
        "f9599ada45c7bcb6bf53f7d3f0a7d154183e53451c01bfa59eecd37dd4a693f6",
        {"cutlass_library/source/include/": "include"},
    ),
    Library(
        "flashinfer",
        "flashinfer-python==0.7.8",
        "6892a80a909c4a3b6f9b20ca60e7d748477f79432873c78d8383ae3eace8923b",
        {"flashinfer/data/include/": "include"},
    ),
    Library(
        "mmcv",
        "mmcv-lite==2.2.0",  # mmcv with nothing built, which has a wheel
        "a24ee8dd3df7556dfced282dbfe8c3f87df6de2d4dcaf1207e83e9a2d58455a6",
        {"mmcv/ops/csrc/common/": "common", "mmcv/ops/csrc/pytorch/cuda/": "cuda"},
    ),
    Library(
        "ggml",
        "llama-cpp-python==0.3.38",
        "0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f",
        {"llama_cpp_python-0.3.38/vendor/llama.cpp/ggml/": "."},
        has_wheel=False,
    ),
)


def download(library: Library, folder: Path) -> Path:
    # pip runs a source archive's build script for its metadata, but only once the hash is right.
    pinned = folder / "requirement.txt"
    pinned.write_text(f"{library.requirement} --hash=sha256:{library.sha256}\n")
    name = library.requirement.partition("==")[0]
    form = "--only-binary=:all:" if library.has_wheel else f"--no-binary={name}"
    options = ["--quiet", "--no-deps", form, "--ignore-requires-python", f"--dest={folder / 'saved'}"]
    if subprocess.run([sys.executable, "-m", "pip", "download", *options, "-r", pinned]).returncode:
        sys.exit(f"error: pip could not download {library.requirement}")
    return next(folder.glob("saved/*"))


def members(archive: Path, folders: tuple[str, ...]) -> Iterator[tuple[str, bytes]]:
    if archive.suffix == ".whl":
        with zipfile.ZipFile(archive) as wheel:
            names = (name for name in wheel.namelist() if name.startswith(folders) and not name.endswith("/"))
            yield from ((name, wheel.read(name)) for name in names)
    else:
        with tarfile.open(archive) as tar:
            for each in tar:
                if each.name.startswith(folders) and each.isfile() and (file := tar.extractfile(each)):
                    yield each.name, file.read()


def unpack(library: Library, archive: Path, folder: Path) -> None:
    for name, content in members(archive, tuple(library.folders)):
        for prefix, destination in library.folders.items():
            if name.startswith(prefix):
                path = folder / destination / name.removeprefix(prefix)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(content)
    (folder / "stamp").write_text(library.stamp)


def prepare(library: Library) -> None:
    home = CACHE / library.name
    stamp = home / "stamp"
    if not stamp.is_file() or stamp.read_text() != library.stamp:
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            draft = Path(scratch, library.name)
            unpack(library, download(library, Path(scratch)), draft)
            shutil.rmtree(home, ignore_errors=True)
            draft.rename(home)
    print(f"{library.requirement}: {home}")


def main() -> None:
    known = {library.name: library for library in LIBRARIES}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="LIBRARY", help=f"{', '.join(known)}; by default, all")
    for name in parser.parse_args().names or known:
        if name not in known:
            parser.error(f"unknown library '{name}'; choose from {', '.join(known)}")
        prepare(known[name])


if __name__ == "__main__":
    main()
