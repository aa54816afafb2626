"""Values whose arms share their parts. Taken as trees, they would double with every `if`."""

from dataclasses import replace

from verifier.execute.numbers.choices import choose_int
from verifier.results import Kind, Place
from verifier.terms.arena import arena
from verifier.terms.atoms import Variable, choose
from verifier.terms.formulas import at_most, equal
from verifier.terms.polynomial import constant
from verifier.terms.traversal import Model
from verifier.trace.sites import fixed_site
from verifier.trace.values import Int, WrapSite

DEPTH = 40


@arena()
def test_a_count_under_many_tests_has_one_wrap_site_for_each_increment():
    tests = [Variable(f"test{n}", (0, 1)) for n in range(12)]
    start = Variable("start", (0, 2**31 - 1)).poly
    count = Int(32, start, start)
    for line, test in enumerate(tests):
        site = WrapSite(
            Kind.OVERFLOW, fixed_site(Place("a.cu", line)), "+", (count.term,), count.term + 1, 32
        )
        more = replace(count, term=site.result, ideal=site.result, wrap_sites=(*count.wrap_sites, site))
        count = choose_int(equal(test.poly, 1), more, count, 32)
        count = choose_int(at_most(line, start), count, replace(count, term=start, ideal=start), 32)
    only_the_third = Model({**dict.fromkeys(tests, 0), tests[2]: 1, start.atom: 99})
    assert len(count.wrap_sites) == len(tests)
    assert [each.site.place.line for each in count.wrap_sites if only_the_third.holds(each.when)] == [2]


@arena()
def test_a_table_that_nested_tests_overwrite_is_compared_arm_by_arm():
    outer, inner = ([Variable(f"{name}{n}", (0, 1)) for n in range(DEPTH)] for name in "ab")
    table = constant(0)
    for number, (a, b) in enumerate(zip(outer, inner, strict=True), start=1):
        table = choose(equal(a.poly, 1), choose(equal(b.poly, 1), number, table), table)
    is_third = equal(table, 3)
    assert Model({outer[2]: 1, inner[2]: 1, outer[7]: 1}).holds(is_third)
    assert not Model({outer[2]: 1, inner[2]: 1, outer[7]: 1, inner[7]: 1}).holds(is_third)
