#include <cutlass/cutlass.h>

#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

using namespace cute;
using cutlass::arch::OpClassTensorOp;
using cutlass::arch::Sm90;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;
namespace epilogues = cutlass::epilogue::collective;
namespace mainloops = cutlass::gemm::collective;

// One warp feeds a ring of stages with tensor copies, and a warp group
// multiplies them with wgmma.
using Element = cutlass::half_t;
using TileShape = Shape<_64, _64, _64>;
using Cluster = Shape<_1, _1, _1>;
using Epilogue = epilogues::CollectiveBuilder<
    Sm90, OpClassTensorOp, TileShape, Cluster, epilogues::EpilogueTileAuto,
    float, float, Element, RowMajor, 8, Element, RowMajor, 8,
    cutlass::epilogue::NoSmemWarpSpecialized>::CollectiveOp;
using Mainloop = mainloops::CollectiveBuilder<
    Sm90, OpClassTensorOp, Element, RowMajor, 8, Element, ColumnMajor, 8, float,
    TileShape, Cluster, mainloops::StageCount<4>,
    cutlass::gemm::KernelTmaWarpSpecialized>::CollectiveOp;
using Kernel = cutlass::gemm::kernel::GemmUniversal<Shape<int, int, int>,
                                                    Mainloop, Epilogue>;
using Gemm = cutlass::gemm::device::GemmUniversalAdapter<Kernel>;

// d = a * b + c, on packed matrices.
cutlass::Status hopper_gemm(const Element *a, const Element *b,
                            const Element *c, Element *d, int m, int n, int k) {
  const auto rows_of = [](int64_t length) {
    return make_stride(length, _1{}, int64_t{0});
  };
  const Gemm::Arguments problem{cutlass::gemm::GemmUniversalMode::kGemm,
                                {m, n, k},
                                {a, rows_of(k), b, rows_of(k)},
                                {{1.0f, 1.0f}, c, rows_of(n), d, rows_of(n)}};
  const cutlass::Status status = Gemm::can_implement(problem);
  return status == cutlass::Status::kSuccess ? Gemm()(problem) : status;
}
