"""An integer parameter that is cast to a pointer gets a buffer."""

from pathlib import Path

import pytest

from verifier.results import Kind, Verdict

SOURCE = Path(__file__).with_name("addresses.cu")


@pytest.mark.parametrize(
    ("entry", "needs"),
    [
        (
            "shift",
            {"x holds at least 4 * n bytes", "y holds at least 4 * n bytes", "bias holds at least 4 bytes"},
        ),
        ("shift_into", {"y holds at least 4 * start + 4 * x.numel() bytes"}),
    ],
)
def test_each_address_has_a_need_and_a_stream_has_none(scanned, entry, needs):
    (result,) = scanned(SOURCE, only=(entry,))[entry]
    assert (result.verdict, {x.text for x in result.needs if "holds" in x.text}) == (Verdict.PROVED, needs)


def test_indices_behind_a_pointer_to_void_have_needs(scanned):
    (result,) = scanned(SOURCE, only=("gather",))["gather"]
    assert result.verdict is Verdict.PROVED
    assert "ids holds at least n int32 elements" in {each.text for each in result.needs}


def test_an_address_that_the_code_tests_is_also_checked_as_zero(scanned):
    (result,) = scanned(SOURCE, only=("clear_either",))["clear_either"]
    assert [(each.kind, each.null_buffers) for each in result.findings] == [(Kind.LAUNCH, ("first",))]


@pytest.mark.parametrize("entry", ["threads_by_null", "threads_by_alignment", "threads_by_overlap"])
def test_a_buffer_hides_no_way_that_a_test_of_its_address_takes(scanned, entry):
    (result,) = scanned(SOURCE, only=(entry,))[entry]
    assert Kind.LAUNCH in [each.kind for each in result.findings]


@pytest.mark.parametrize(
    ("entry", "kind"),
    [
        ("faulty_fallback", Kind.DIV_ZERO),
        ("index_by_address", Kind.OUT_OF_BOUNDS),
        ("shared_by_address", Kind.LAUNCH),
    ],
)
def test_the_low_bits_of_an_address_take_every_value(scanned, entry, kind):
    (result,) = scanned(SOURCE, only=(entry,))[entry]
    assert [each.kind for each in result.findings] == [kind]


@pytest.mark.parametrize(
    ("entry", "need"),
    [
        ("fallback", "y is aligned to 4 bytes"),
        ("enforced_alignment", "y is aligned to 8 bytes"),
        ("tested_pointee", "each buffer that table points to is aligned to 256 bytes"),
    ],
)
def test_a_proof_names_all_the_alignment_that_it_assumes(scanned, entry, need):
    (result,) = scanned(SOURCE, only=(entry,))[entry]
    assert (result.verdict, [x.text for x in result.needs if "aligned" in x.text]) == (Verdict.PROVED, [need])


def test_the_handle_of_an_object_is_no_buffer(scanned):
    (result,) = scanned(SOURCE, only=("planned",))["planned"]
    assert (result.verdict, result.findings) == (Verdict.UNKNOWN, ())


@pytest.mark.parametrize(
    ("entry", "evidence"),
    [
        ("clear", "a write of 8 bytes at offset 8 of 'y'"),
        ("faulty_fallback", "div-zero"),
        ("faulty_vector_way", "2048"),
        ("index_by_address", "of shared memory 'lanes'"),
        ("gather_one_too_far", "a read of 4 bytes at offset 4 of 'table'"),
    ],
)
def test_a_fault_through_an_address_replays(guardproof, entry, evidence):
    assert guardproof("scan", SOURCE, "--entry", entry).returncode == 1
    assert evidence in guardproof("replay", f"{SOURCE}::{entry}").stdout
