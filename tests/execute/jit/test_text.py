"""Numbers stay symbolic on their way through the host's strings."""

import pytest

LAST = 'extern "C" __global__ void k(float* x) { x[N] = 0; }'


@pytest.mark.parametrize(
    "host",
    [
        'options = to_string(n).size() > 1 ? "-DN=99" : "-DN=0";',
        'options = to_string(n) == "16" ? "-DN=99" : "-DN=0";',
        'std::string t = to_string(n) + "x"; options = t.c_str()[1] == \'x\' ? "-DN=0" : "-DN=99";',
        'options = ("-DN=" + to_string(n - 1) + "00").substr(0, 5);',
        'std::ostringstream s; s << "-DN=" << std::hex << n - 1; options = s.str();',
        'std::ostringstream s; s << "-DN=" << std::setw(3) << n - 1; options = s.str();',
        'char text[7]; snprintf(text, sizeof text, "-DN=%zu", n - 1); options = text;',
        'options = "-DN=0"; for (size_t i = 1; i < m; ++i) options += "1";',
        'options = std::unordered_set<std::string>{"16"}.count(to_string(n)) ? "-DN=99" : "-DN=0";',
    ],
    ids=["size", "equality", "index", "substr", "hex", "width", "truncation", "loop", "key"],
)
def test_what_depends_on_the_digits_is_never_proved(check, host):
    result = check(host, LAST)
    assert result.verdict == "unknown"
    assert any("not modelled" in each.reason for each in result.undecided)


def test_a_pointer_into_a_string_that_is_gone_is_found(check):
    host = 'const char* gone = ("-DA_LONG_NAME_THAT_NEEDS_THE_HEAP -DN=" + name).c_str(); name[0] = *gone;'
    (finding,) = check(host, LAST).findings
    assert "is freed" in finding.message
