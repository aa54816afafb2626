import pytest

from verifier.replay.cases import Limits, ReplayCase, cases_for
from verifier.replay.outcomes import Claim, ReplayRequest, judge
from verifier.replay.python.cases import case_data, load_python_subject
from verifier.replay.python.process import observe


@pytest.fixture
def replayed():
    """Replay with one import of PyTorch. Each item is a spec, an instance, and its findings or sizes."""

    def replayed(wanted):
        requests, cases = [], []
        for number, (spec, instance, items) in enumerate(wanted):
            subject = load_python_subject(spec, instance)
            for count, item in enumerate(items):
                is_size = isinstance(item, dict)
                case = (
                    ReplayCase(subject.completed(item)) if is_size else cases_for(subject, item, Limits())[0]
                )
                claim = None if is_size else Claim.of(item)
                requests.append(ReplayRequest(spec.entry, instance, spec.target, case.size, claim))
                place = {"name": f"{number}.{count}", "path": list(map(str, subject.import_path))}
                cases.append(case_data(subject, case) | place)
        return [judge(each, [seen]) for each, seen in zip(requests, observe(cases, False), strict=True)]

    return replayed
