"""Reads a JSON file that this or an earlier release wrote."""

import json
from pathlib import Path
from typing import TypeVar

from verifier.errors import InputError
from verifier.run.codec import decode

T = TypeVar("T")


def read_stored(path: Path, wanted: type[T], what: str, newest_format: int) -> T:
    try:
        data = json.loads(path.read_bytes())
        version = data.get("format") if isinstance(data, dict) else None
        if not isinstance(version, int):
            raise ValueError("it has no 'format' number")
        if version > newest_format:
            raise InputError(f"{path}: this {what} has format {version}; upgrade guardproof to read it")
        return decode(wanted, data)
    except OSError as error:
        raise InputError(f"{path}: cannot read the {what}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: this is not a guardproof {what}: {error}") from None
