"""JUnit XML: one test case for each instance."""

from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from verifier.report import sentences
from verifier.report.text import render_outcome
from verifier.run.outcome import Outcome, Report, Status


def render(report: Report) -> str:
    root = Element("testsuites")
    suite = SubElement(root, "testsuite", name="guardproof")
    for outcome in report.results:
        case = _case(suite, sentences.title(outcome.spec, outcome.instance))
        if outcome.exit_status is Status.PASSED:
            body = SubElement(case, "system-out")
        else:
            tag = "error" if outcome.exit_status is Status.ERROR else "failure"
            body = SubElement(case, tag, type=outcome.verdict.value, message=_headline(outcome))
        body.text = render_outcome(outcome)
    for spec in report.unchanged:
        SubElement(_case(suite, spec), "skipped", message="unchanged")
    for path, why in report.missing.items():
        SubElement(_case(suite, path), "skipped", message=sentences.printable(why))
    suite.set("tests", str(len(suite)))
    for attribute, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(attribute, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _case(suite: Element, name: str) -> Element:
    return SubElement(suite, "testcase", classname="guardproof", name=sentences.printable(name))


def _headline(outcome: Outcome) -> str:
    causes = [
        *(outcome.error or "").splitlines(),
        *(f"{sentences.location(f)}: {f.kind}: {f.message}" for f in outcome.findings if not f.excuse),
        *(f"{sentences.location(need)}: new need: {need.text}" for need in outcome.needs if need.is_new),
        *(f"{sentences.location(place)}: {place.reason}" for place in outcome.undecided if not place.waiver),
        *outcome.notes,
        outcome.verdict.value,
    ]
    return sentences.printable(causes[0])
