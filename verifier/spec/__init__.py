"""Spec files: reading them, checking them, and evaluating their expressions."""

from verifier.spec.build_targets import on_target
from verifier.spec.evaluation import bind, evaluate
from verifier.spec.loader import for_source, instances, load
from verifier.spec.model import Allowance, Buffer, Contract, Expression, Instance, Spec, Waiver
from verifier.spec.names import check_names

__all__ = [
    "Allowance",
    "Buffer",
    "Contract",
    "Expression",
    "Instance",
    "Spec",
    "Waiver",
    "bind",
    "check_names",
    "evaluate",
    "for_source",
    "instances",
    "load",
    "on_target",
]
