"""The text of a test file. Only names of ASCII letters, digits and underscores go into it."""

from dataclasses import dataclass
from string import Template

from verifier.regression.archive import RUNNER_FILE
from verifier.regression.runner import SKIPPED


@dataclass(frozen=True)
class Framework:
    file_name: str
    head: str
    test: str

    def filled(self, part: str, suite: str, name: str = "") -> str:
        return Template(part).substitute(suite=suite, name=name, runner=RUNNER_FILE, skipped=SKIPPED)


PYTEST = Framework(
    "test_$suite.py",
    '''\
"""Written by `guardproof tests`, which only ever appends to this file.

Each test builds the real source and calls it at one size. GUARDPROOF_ON=cpu or gpu chooses where.
"""

import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


def rejects_or_runs_clean(name):
    command = [sys.executable, HERE / "$runner", HERE / "$suite" / f"{name}.json"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode == $skipped:
        pytest.skip(done.stdout.strip())
    if done.returncode != 0:
        pytest.fail(done.stdout + done.stderr, pytrace=False)
''',
    """

def test_$name():
    rejects_or_runs_clean("$name")
""",
)

GOOGLETEST = Framework(
    "${suite}_test.cc",
    """\
// Written by `guardproof tests`, which only ever appends to this file.
//
// Each test builds the real source and calls it at one size. GUARDPROOF_ON=cpu or gpu chooses where,
// and GUARDPROOF_PYTHON which Python drives the build. Define GUARDPROOF_TESTS_DIR as this folder
// if __FILE__ does not lead to it from where the tests run.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace {

std::string TestsFolder() {
#ifdef GUARDPROOF_TESTS_DIR
  return std::string(GUARDPROOF_TESTS_DIR) + "/";
#else
  const std::string file = __FILE__;
  return file.find('/') == std::string::npos ? "./" : file.substr(0, file.rfind('/') + 1);
#endif
}

void RejectsOrRunsClean(const std::string& name) {
  const char* const chosen = std::getenv("GUARDPROOF_PYTHON");
  const char* const python = chosen ? chosen : "python3";
  const std::string runner = TestsFolder() + "$runner", test = TestsFolder() + "$suite/" + name + ".json";
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    execlp(python, python, runner.c_str(), test.c_str(), static_cast<char*>(nullptr));
    _exit(127);
  }
  close(ends[1]);
  std::string said;
  char chunk[4096];
  for (ssize_t count; (count = read(ends[0], chunk, sizeof chunk)) > 0;) said.append(chunk, count);
  close(ends[0]);
  int status = 0;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  if (WIFEXITED(status) && WEXITSTATUS(status) == $skipped) GTEST_SKIP() << said;
  if (status != 0) FAIL() << (said.empty() ? std::string(python) + " could not run " + runner : said);
}

}  // namespace
""",
    """
TEST($suite, $name) {
  RejectsOrRunsClean("$name");
}
""",
)

FRAMEWORKS = {"pytest": PYTEST, "gtest": GOOGLETEST}
