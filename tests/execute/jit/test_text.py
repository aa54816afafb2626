"""Numbers stay symbolic on their way through the host's strings."""

import pytest

LAST = 'extern "C" __global__ void k(float* x) { x[N] = 0; }'


@pytest.mark.parametrize(
    "host",
    [
        'options = std::string("-DA=1 -DB=2 -DC=3 -DD=4 -DN=") + to_string(last).c_str();',
        "std::stringstream s; s << \"-DN\" << '=' << std::dec << last << std::endl; options = s.str();",
        'char text[64]; snprintf(text, sizeof text, "-D%s=%zu", "N", last); options = text;',
        """std::map<std::string, std::string> macros{{"N", to_string(last)}, {"A", "1"}};
        for (const auto& [macro, value] : macros) options += " -D " + macro + "=" + value;""",
        """static std::map<std::string, std::string> sorted;
        static std::unordered_map<std::string, std::string> hashed{{"other", "-DN=0"}};
        const std::string key = "k" + to_string(n) + "x" + to_string(m);
        if (!hashed.count(key)) sorted[key] = hashed[key] = "-DN=" + to_string(last);
        options = hashed.at(key) == sorted.at(key) ? sorted[key] : "-DN=0";""",
    ],
    ids=["to_string", "stream", "snprintf", "map", "cache"],
)
def test_a_number_reaches_the_kernel_as_its_term(check, host):
    result = check(f"if (n < 9) return; const size_t last = n - n / 9 % 2; {host}", LAST)
    assert [(each.kind, each.witness["n"]) for each in result.findings] == [("out-of-bounds", 18)]
    assert not result.undecided


@pytest.mark.parametrize(
    "host",
    [
        'options = "-DN=0"; if (n == 77) options += " -UN -DN=77 -DA_LONG_NAME_THAT_NEEDS_THE_HEAP";',
        'options = std::string("-DN=") + (n == 77 ? "77" : "10"); if (n < 11) return;',
        'std::ostringstream s; s << "-DN="; if (n == 77) s << n; else s << n - 1; options = s.str();',
        """std::vector<std::string> all{"-DN=0"};
        if (n == 77) all.push_back("-DN=77");
        for (const auto& each : all) options = each;""",
    ],
    ids=["append", "literals", "stream", "vector"],
)
def test_text_that_differs_between_paths_is_checked_on_each(check, host):
    result = check(host, LAST)
    assert [each.witness["n"] for each in result.findings] == [77]
    assert not result.undecided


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


def test_a_message_with_numbers_is_harmless(check):
    host = """
    std::ostringstream why;
    why << "too many: " << std::setw(4) << std::hex << n << ' ' << 0.5 * m << x;
    if (n > 9) throw std::runtime_error(why.str() + to_string(m));
    options = "-DN=0";
    """
    assert check(host, LAST).verdict == "proved"


def test_a_pointer_into_a_string_that_is_gone_is_found(check):
    host = 'const char* gone = ("-DA_LONG_NAME_THAT_NEEDS_THE_HEAP -DN=" + name).c_str(); name[0] = *gone;'
    (finding,) = check(host, LAST).findings
    assert "is freed" in finding.message
