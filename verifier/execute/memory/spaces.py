"""Keeps kernels out of the host's memory, and the host out of the device's."""

from __future__ import annotations

from verifier.execute.machine import Machine
from verifier.frontend import is_bundled, standard_header
from verifier.results import IN_THE_DEVICE, Kind
from verifier.terms.formulas import equal
from verifier.terms.polynomial import Poly
from verifier.trace.records import Fault
from verifier.trace.regions import Region


def check_space(m: Machine, region: Region, size: Poly, is_write: bool) -> None:
    """The region lies on the other side."""
    if region in m.objects.opened_to_both or _is_by_runtime(m):
        return
    verb = "writes" if is_write else "reads"
    message = (
        f"the kernel {verb} {region.name}, which is in the host's memory"
        if m.dispatch
        else f"the host {verb} {region.name}, {IN_THE_DEVICE}"
    )
    m.oblige(Kind.OUT_OF_BOUNDS, equal(size, 0), lambda _: Fault(message))


def _is_by_runtime(m: Machine) -> bool:
    """Whether a launch copies its arguments, or a call such as cudaMemcpy does the access."""
    if m.dispatch:
        return m.frame.caller is m.dispatch.site and m.frame.location < 0
    files = (each.file for each in m.site().frames() if each.line)
    caller = next((file for file in files if not standard_header(file)), "")
    return is_bundled(caller)
