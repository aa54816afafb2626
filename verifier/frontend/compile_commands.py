"""Finds a source's flags in a `compile_commands.json`."""

import json
import os
from pathlib import Path
from typing import Any

from verifier.errors import InputError, nearest
from verifier.frontend.flags import Flags, split_command


def flags_for(compile_commands_path: Path, source: Path) -> tuple[str, ...]:
    """The flags that change what `source` means, with absolute paths, fit for `Build.flags`."""
    return read_flags(compile_commands_path, source).spelled()


def read_flags(database: Path, source: Path) -> Flags:
    """Read the first entry for a source. `database` is the file, or the folder that holds it."""
    if database.is_dir():
        database /= "compile_commands.json"
    files, wanted = [], os.path.realpath(source)
    for entry in _entries(database):
        folder = database.parent / entry.get("directory", "")
        files.append(os.path.normpath(folder / entry["file"]))
        if os.path.realpath(files[-1]) == wanted:
            words = entry.get("arguments") or split_command(entry.get("command", ""), str(database))
            flags = Flags(files=[Path(os.path.abspath(database))])
            flags.read(words[1:], folder, is_nvcc=any(Path(word).stem == "nvcc" for word in words[:2]))
            flags.unknown.clear()  # a real build has many flags that are no concern of ours
            return flags
    raise InputError(f"{database} has no entry for {source}{nearest(str(source), files)}")


def _entries(database: Path) -> list[dict[str, Any]]:
    try:
        entries = json.loads(database.read_bytes())
    except OSError as error:
        raise InputError(f"cannot read {database}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{database} is not valid JSON: {error}") from None
    if not isinstance(entries, list) or not all(map(_is_entry, entries)):
        raise InputError(
            f"{database} must be a list of objects, each with a 'file' and its 'command' or 'arguments'"
        )
    return entries


def _is_entry(entry: object) -> bool:
    if not isinstance(entry, dict) or not ("command" in entry or "arguments" in entry):
        return False
    arguments = entry.get("arguments", [])
    texts = [entry.get("file"), entry.get("directory", ""), entry.get("command", "")]
    return isinstance(arguments, list) and all(isinstance(text, str) for text in (*texts, *arguments))
