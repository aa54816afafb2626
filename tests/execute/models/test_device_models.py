import pytest

SIZES = """
positive = ["n"]
assume = ["n <= 2**20"]
[buffers]
x = "n"
y = {{ size = "n", written = {written} }}
"""
KERNEL = """
{prelude}
__global__ void kernel(const float* x, float* y, int n) {{
  int i = blockIdx.x * 64 + threadIdx.x;
  {body}
}}
void run(const float* x, float* y, int n) {{ kernel<<<(n + 63) / 64, 64>>>(x, y, n); }}
"""


@pytest.fixture
def kinds(check, faults):
    def kinds(body, prelude="", suffix="cu", written="true"):
        result = check(KERNEL.format(prelude=prelude, body=body), SIZES.format(written=written), suffix)
        return [(kind, witness["n"]) for kind, witness in faults(result)]

    return kinds


PREDICATED = r"""
float value = 0;
asm volatile("griddepcontrol.wait;");
asm volatile("{ .reg .pred p;\n setp.LIMIT.s32 p, %2, %3;\n @p ld.global.nc.f32 %0, [%1];\n }"
             : "+f"(value) : "l"(x + i), "r"(i), "r"(n));
asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(value));
unsigned lane, warp = i / 32, at;
asm("mov.u32 %0, %%laneid;" : "=r"(lane));
asm("mad.lo.u32 %0, %1, 32, %2;" : "=r"(at) : "r"(warp), "r"(lane));
if (at < n) asm volatile("st.global.f32 [%0], %1;" :: "l"(y + at), "f"(value));
"""


def test_predicated_ptx_accesses_are_checked_and_cover(kinds):
    assert kinds(PREDICATED.replace("LIMIT", "lt")) == []
    assert kinds(PREDICATED.replace("LIMIT", "le")) == [("out-of-bounds", 1)]


COPY = r"""
__shared__ float tile[TILE];
unsigned to = static_cast<unsigned>(__cvta_generic_to_shared(tile + threadIdx.x));
asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;"
             :: "r"(to), "l"(x + i), "n"(4), "r"(i < n ? 4 : 0));
asm volatile("cp.async.commit_group;\n cp.async.wait_group 0;");
if (i < n) y[i] = tile[0];
"""


def test_an_asynchronous_copy_reads_only_its_source_size_and_writes_shared_memory(kinds):
    assert kinds(COPY.replace("TILE", "64")) == []
    assert kinds(COPY.replace("TILE", "63")) == [("out-of-bounds", 1)]


def test_only_the_lanes_that_give_ldmatrix_a_row_are_checked(kinds):
    body = r"""
    __shared__ __align__(16) float tile[ROWS * 4];
    unsigned row = __cvta_generic_to_shared(tile + threadIdx.x % 32 * 4), a, b;
    asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0, %1}, [%2];" : "=r"(a), "=r"(b) : "r"(row));
    """
    assert kinds(body.replace("ROWS", "16"), written="false") == []
    assert kinds(body.replace("ROWS", "15"), written="false") == [("out-of-bounds", 1)]


@pytest.mark.parametrize(
    ("suffix", "text"), [("cu", "again: bra again;"), ("hip", "global_store_dword v0, v1, off")]
)
def test_assembly_that_is_not_modelled_is_named(check, suffix, text):
    result = check(
        KERNEL.format(prelude="", body=f'asm volatile("{text}");'), SIZES.format(written="false"), suffix
    )
    assert result.verdict == "unknown"
    assert f"inline assembly '{text.split()[0]}'" in result.undecided[0].reason


RESOURCE = """
using Words = int __attribute__((ext_vector_type(4)));
__device__ float load(Words, int, int, int) __asm("llvm.amdgcn.raw.buffer.load.f32");
__device__ void store(float, Words, int, int, int) __asm("llvm.amdgcn.raw.buffer.store.f32");
__device__ Words describe(const float* base, int count) {
  union { Words words; struct { const float* base; int bytes, flags; } fields; } resource;
  resource.fields = {base, 4 * count, 0x20000};
  return resource.words;
}
"""


@pytest.mark.parametrize(
    ("count", "scalar", "expected"),
    [
        ("n", 0, []),
        ("n + 1", 0, [("out-of-bounds", 1)]),
        ("n", 4, [("out-of-bounds", 1)]),
        ("n - 1", 0, [("uncovered", 1)]),
    ],
)
def test_a_buffer_resource_drops_what_lies_past_it_and_the_rest_must_fit(kinds, count, scalar, expected):
    body = f"""
    int wave = __builtin_amdgcn_readfirstlane(i / 64), at = 4 * (64 * wave + threadIdx.x);
    asm volatile("s_waitcnt lgkmcnt(0) \\n s_barrier");
    __builtin_amdgcn_sched_barrier(0);
    store(load(describe(x, n), at, 0, 0), describe(y, {count}), at, {scalar}, 0);
    """
    assert kinds(body, RESOURCE, "hip", "false" if scalar else "true") == expected


def test_a_resource_from_the_builtin_is_checked_too(kinds):
    body = """
    auto resource = __builtin_amdgcn_make_buffer_rsrc(y, 0, 4 * (n + EXTRA), 0x20000);
    __builtin_amdgcn_raw_buffer_store_b32(0, resource, 4 * i, 0, 0);
    """
    assert kinds(body.replace("EXTRA", "0"), suffix="hip") == []
    assert kinds(body.replace("EXTRA", "1"), suffix="hip") == [("out-of-bounds", 1)]


def test_a_resource_that_is_too_long_is_no_fault_while_no_access_gets_that_far(kinds):
    assert kinds("if (i < n) store(0, describe(y, n + 64), 4 * i, 0, 0);", RESOURCE, "hip") == []


@pytest.mark.parametrize(
    "text",
    [
        "{ .reg .u32 a; shl.b32 a, %1, 3; shr.u32 %0, a, 3; }",
        "{ .reg .u32 a, b; div.u32 a, %1, 8; rem.u32 b, %1, 8; mad.lo.u32 %0, a, 8, b; }",
        "{ .reg .u64 a; cvt.s64.s32 a, %1; max.s64 a, a, -1; cvt.u32.u64 %0, a; }",
        "bfe.u32 %0, %1, 0, 24;",
    ],
)
def test_integer_ptx_is_exact(kinds, text):
    body = f'int at; asm("{text}" : "=r"(at) : "r"(i)); if (i < n) y[at + STEP] = 0;'
    assert kinds(body, "#define STEP 0") == []
    assert kinds(body, "#define STEP 1", written="false") == [("out-of-bounds", 1)]


def test_a_shared_address_survives_its_conversion_to_32_bits(kinds):
    body = r"""
    __shared__ float tile[WORDS];
    unsigned at;
    asm("{ .reg .u64 p; cvta.to.shared.u64 p, %1; cvt.u32.u64 %0, p; }" : "=r"(at) : "l"(tile + threadIdx.x));
    asm volatile("st.shared.f32 [%0], %1;" :: "r"(at), "f"(1.0f));
    """
    assert kinds(body, "#define WORDS 64", written="false") == []
    assert kinds(body, "#define WORDS 63", written="false") == [("out-of-bounds", 1)]


def test_a_thread_that_traps_or_exits_goes_no_further(check, kinds):
    body = 'if (i >= n) asm volatile("LAST;"); y[i] = 0;'
    assert kinds(body.replace("LAST", "trap")) == [("assertion", 1)]
    result = check(KERNEL.format(prelude="", body=body.replace("LAST", "exit")), SIZES.format(written="true"))
    assert result.verdict == "unknown"
