"""Which places a scan lists beneath one finding, and what it leaves to an entry's first instance."""

from verifier.results import Finding, Kind, Place, Result, Undecided, Verdict
from verifier.run.job import JobResult
from verifier.run.runner import Options
from verifier.scan import engines
from verifier.scan.results import once_for_each_place
from verifier.scan.runner import Request, scan
from verifier.scan.tree import Settings

PLANES = """
__global__ void halve(float* x, int planes, int rows, int cols, int radius) {
  for (int plane = 0; plane < planes; ++plane)
    for (int row = 0; row < rows; ++row)
      for (int col = 0; col < cols; ++col) {
        const int first = plane * rows * cols;
        const int start = first + row * cols;
        x[start + col] *= 0.5f;
        if (radius * radius < 0) return;
      }
}
void run(float* x, int planes, int rows, int cols, int radius) {
  halve<<<1, 1>>>(x, planes, rows, cols, radius);
}
"""


def lines_of(finding):
    return {finding.line, *(each.line for each in finding.related)}


def test_the_steps_of_one_index_are_one_finding_and_a_fault_of_other_sizes_is_its_own(scanned, write):
    (result,) = scanned(write("planes.cu", PLANES))["run"]
    assert not result.undecided
    assert {each.kind for each in result.findings} == {Kind.OVERFLOW}
    assert [lines_of(each) for each in result.findings[:2]] == [{8}, {5, 6, 7}]


def test_a_fault_that_needs_huge_contents_is_not_ordinary(scanned, write):
    source = """
    __global__ void pick(float* out, const long long* ids) {
      const int id = ids[0];
      if (id >= 0 && id < 8) out[id] = 0;
    }
    void run(float* out, const long long* ids) { pick<<<1, 1>>>(out, ids); }
    """
    (result,) = scanned(write("pick.cu", source))["run"]
    assert [(each.kind, each.ordinary) for each in result.findings] == [(Kind.NARROWING, False)]


def test_other_dtypes_are_left_once_the_first_has_run_out_of_time(write, monkeypatch):
    def spin(*_, **__):
        while True:
            pass

    source = """
    #include <torch/extension.h>
    template <class T> __global__ void clear(T* x) { x[0] = 0; }
    void run(torch::Tensor x) {
      AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), "run", [&] { clear<<<1, 1>>>(x.data_ptr<scalar_t>()); });
    }
    """
    request = Request([write("clear.cu", source)], Settings())
    scan(request, Options(jobs=1))  # so that the inference comes from the cache
    monkeypatch.setattr("verifier.scan.engines.Checking.answer", spin)
    monkeypatch.setattr("verifier.scan.scanner.Checking", type("Spinning", (engines.Checking,), {}))
    first, second, *_ = scan(request, Options(jobs=1, timeout=0.2)).results
    assert (first.verdict, second.verdict) == (Verdict.UNKNOWN, Verdict.UNKNOWN)
    assert "timed out" in first.undecided[0].reason
    assert "the entry's first instance ran out of time" in second.undecided[0].reason


BILINEAR = """
__device__ float sample(const float* plane, int height, int width, float y, float x) {
  if (y < -1.f || y > height || x < -1.f || x > width) return 0.f;
  if (y <= 0) y = 0;
  if (x <= 0) x = 0;
  int top = y, left = x, bottom, right;
  if (top >= height - 1) bottom = top = height - 1; else bottom = top + 1;
  if (left >= width - 1) right = left = width - 1; else right = left + 1;
  return plane[top * width + left] +
         plane[top * width + right] +
         plane[bottom * width + left] +
         plane[bottom * width + right];
}
__global__ void turn(const float* image, const float* box, float* out, int height, int width, float scale) {
  float y = box[0] * scale, x = box[1] * scale, angle = box[2];
  *out = sample(image, height, width, y * cosf(angle) - x * sinf(angle), y * sinf(angle) + x * cosf(angle));
}
void run(const float* image, const float* box, float* out, int height, int width, float scale) {
  turn<<<1, 1>>>(image, box, out, height, width, scale);
}
"""


def test_each_corner_of_a_bilinear_sample_is_shown_to_overflow(scanned, write):
    (result,) = scanned(write("bilinear.cu", BILINEAR))["run"]
    assert not result.undecided
    assert {each.kind for each in result.findings} == {Kind.OVERFLOW}
    assert set().union(*map(lines_of, result.findings)) == {8, 9, 10, 11}
    assert all(each.witness["height"] * each.witness["width"] > 2**31 for each in result.findings)


def test_a_place_with_a_finding_is_not_undecided_in_another_refuted_instance():
    found = Finding(Kind.OVERFLOW, "a.cu", 3, 1, "", {}, related=(Place("a.cu", 4, 1),))
    other = Finding(Kind.LAUNCH, "a.cu", 9, 1, "", {})
    places = [(4, Kind.NARROWING), (4, Kind.OUT_OF_BOUNDS), (5, Kind.OVERFLOW)]
    undecided = tuple(Undecided("a.cu", line, 1, "", kind) for line, kind in places)
    results = [
        Result("a", {}, Verdict.REFUTED, (found,)),
        Result("a", {}, Verdict.REFUTED, (other,), undecided),
        Result("a", {}, Verdict.UNKNOWN, (), undecided),
    ]
    _, refuted, unknown = (each.result for each in once_for_each_place(list(map(JobResult, results))))
    assert (refuted.undecided, unknown.undecided) == (undecided[1:], undecided)
