"""Inline assembly."""

from __future__ import annotations

from verifier.execute.models.registry import Call
from verifier.execute.values import Value
from verifier.ir.model import Assembly


def inline_assembly(call: Call, assembly: Assembly) -> Value:
    if assembly.text.strip():
        call.m.gap(f"inline assembly '{assembly.text.split()[0]}'")
    return call.anything("a result of inline assembly")
