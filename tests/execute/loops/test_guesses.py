"""A wrong guess about a loop must not make a proof."""

import pytest

from verifier.execute.loops import runner
from verifier.execute.loops.guesses import look_ahead
from verifier.terms.formulas import at_most
from verifier.terms.polynomial import ONE, ZERO

SOURCE = """
__global__ void kernel(float* y, int n) {
  for (int i = 0; i < n; i++) y[i + 1] = 0;
}
void run(float* y, int n) { kernel<<<1, 1>>>(y, n); }
"""
SETTINGS = 'assume = ["2 <= n <= 1000"]\n[buffers]\ny = "n"'


@pytest.mark.parametrize(
    "guess",
    [lambda k: at_most(k, 0), lambda k: at_most(1000, k)],
    ids=["one that is not preserved", "one that is false at first, and ends the loop"],
)
def test_a_false_invariant_is_dropped(check, monkeypatch, guess):
    monkeypatch.setattr(look_ahead, "likely_invariants", lambda loop, *_: [guess(loop.counter.poly)])
    assert [each.kind for each in check(SOURCE, SETTINGS).findings] == ["out-of-bounds"]


def test_a_closed_form_that_starts_elsewhere_is_refused(check, monkeypatch):
    def propose(tracked, counter):
        for each in tracked:
            each.propose(counter, ONE, counter.poly + 1000)

    monkeypatch.setattr(look_ahead, "propose_closed_forms", propose)
    assert [each.kind for each in check(SOURCE, SETTINGS).findings] == ["out-of-bounds"]


REPLACED = """
void run(int n) {
  int* values = new int[2]{};
  for (int i = 0; i < n; i++) {
    values[1] = 0;
    values = new int[1]{};
  }
}
"""


def test_a_new_object_that_the_look_ahead_missed_is_not_taken_for_the_old(check, monkeypatch):
    def with_no_change(m, body):
        forecast = whole(m, body)
        for each in (x for x in body.carried() if x.regions):
            each.is_tracked, each.step = True, ZERO
            each.shape(m, body.counter, False)
        return forecast

    whole = runner.look_ahead
    monkeypatch.setattr(runner, "look_ahead", with_no_change)
    monkeypatch.setattr(runner, "is_better_unrolled", lambda *_: False)
    assert check(REPLACED, 'positive = ["n"]').verdict != "proved"
