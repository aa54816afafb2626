"""The engine runs a program whose IR no C++ compiler made."""

import pytest

from verifier.decide.ladder import decide
from verifier.decide.outcomes import PROVED
from verifier.decide.path import PathCondition
from verifier.engine.verification import Verification
from verifier.entry.run import run_program
from verifier.execute.interpreter import Interpreter
from verifier.execute.launches import Request, launch_kernel
from verifier.execute.machine import Environment, Frame
from verifier.frontend import CType, Module, Parameter, Program, Signature
from verifier.frontend.c_types import VOID
from verifier.frontend.program import kernel_in
from verifier.results import Place
from verifier.spec import load
from verifier.targets import TARGETS
from verifier.terms.arena import arena
from verifier.terms.atoms import Variable, ceiling_divide
from verifier.terms.polynomial import ONE, ZERO, constant
from verifier.trace.axioms import Axiom
from verifier.trace.regions import Region, Storage
from verifier.trace.values import SIGNED, Pointer, number

DEVICE = """
define ptx_kernel void @clear(ptr %out, i32 %n) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %thread = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = mul nsw i32 %block, 128
  %i = add nsw i32 %first, %thread
  %inside = icmp TEST i32 %i, %n
  br i1 %inside, label %write, label %done
write:
  %address = getelementptr float, ptr %out, i32 %i
  store float 0.0, ptr %address, align 4
  br label %done
done:
  ret void
}
"""
HOST = """
define void @run(ptr %out, i32 %n) {
entry:
  %size = alloca i32, align 4
  %base = alloca ptr, align 8
  %table = alloca [2 x ptr], align 8
  store ptr %out, ptr %base, align 8
  store i32 %n, ptr %size, align 4
  store ptr %base, ptr %table, align 8
  %second = getelementptr ptr, ptr %table, i32 1
  store ptr %size, ptr %second, align 8
  %padded = add nsw i32 %n, 127
  %blocks = sdiv i32 %padded, 128
  %status = call i32 @__guardproof_launch(ptr @clear, i32 %blocks, i32 1, i32 1,
      i32 128, i32 1, i32 1, i64 0, ptr %table, i32 0)
  ret void
}
"""


class WrittenByHand(Program):
    def __init__(self, test):
        self.host, self.device, self.dependencies = Module(HOST), Module(DEVICE.replace("TEST", test)), ()

    def signature(self, name, role="entry"):
        out = CType("pointer", "float*", 8, element=CType("float", "float", 4))
        n = CType("int", "int", 4, True)
        parameters = Parameter("out", out, (0,), (0,)), Parameter("n", n, (1,), (0,))
        return Signature(name, name, Place("clear.py", 1), parameters, VOID)

    def has_kernel(self, host_symbol):
        return self.device.has_function(host_symbol)

    def kernel(self, host_symbol):
        return kernel_in(self.device, host_symbol)


@pytest.mark.parametrize(
    ("test", "verdict", "kinds"), [("slt", "proved", []), ("sle", "refuted", ["out-of-bounds"])]
)
def test_a_program_that_meets_the_protocol_gets_a_verdict(tmp_path, test, verdict, kinds):
    (tmp_path / "clear.py").touch()
    path = tmp_path / "clear.toml"
    path.write_text(
        'source = "clear.py"\nentry = "run"\nassume = ["1 <= n <= 1000000"]\n[buffers]\nout = "n"'
    )
    with arena():
        run = run_program(load(path), {}, WrittenByHand(test))
        result = Verification(run, {}).conclude()
    assert (result.verdict, [each.kind for each in result.findings]) == (verdict, kinds)
    assert run.trace.axioms == {Axiom.DOMAIN}


@pytest.mark.parametrize(("test", "failing"), [("slt", set()), ("sle", {"out-of-bounds"})])
def test_a_kernel_is_launched_on_values_with_no_host_code(test, failing):
    program = WrittenByHand(test)
    with arena():
        m = Interpreter(Environment(program, TARGETS["sm_90"], {}), PathCondition())
        m.frame = Frame(program.host, program.host.function("run"), None, None)
        n = Variable("n", (1, 10**6)).poly
        out = Pointer(Region("out", n * 4, 256, Storage.BUFFER, "out"))
        request = Request((ceiling_divide(n, 128), ONE, ONE), (constant(128), ONE, ONE), ZERO)
        launch_kernel(m, program.kernel("clear"), request, [out, number(32, n, SIGNED)])
        trace = m.trace(m.path, [])
        assert {
            each.kind for each in trace.obligations if decide(each.path, each.goal) is not PROVED
        } == failing
        assert [(each.region.name, each.is_write) for each in trace.accesses] == [("out", True)]
        assert not trace.unsupported
