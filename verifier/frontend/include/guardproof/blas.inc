// What cuBLAS and hipBLAS share. Included for each, with GUARDPROOF_BLAS(name) and GUARDPROOF_BLAS_CONSTANT(name)
// adding its prefixes, and GUARDPROOF_BLAS_NUMBER(cuda, hip) picking its value.
// Handles work. The routines are only declared, so a call is reported by name.

enum GUARDPROOF_BLAS(Operation_t) : int {
  GUARDPROOF_BLAS_CONSTANT(OP_N) = GUARDPROOF_BLAS_NUMBER(0, 111),
  GUARDPROOF_BLAS_CONSTANT(OP_T) = GUARDPROOF_BLAS_NUMBER(1, 112),
  GUARDPROOF_BLAS_CONSTANT(OP_C) = GUARDPROOF_BLAS_NUMBER(2, 113),
};

enum GUARDPROOF_BLAS(Status_t) {
  GUARDPROOF_BLAS_CONSTANT(STATUS_SUCCESS),
  GUARDPROOF_BLAS_CONSTANT(STATUS_NOT_INITIALIZED),
  GUARDPROOF_BLAS_CONSTANT(STATUS_ALLOC_FAILED) = GUARDPROOF_BLAS_NUMBER(3, 2),
  GUARDPROOF_BLAS_CONSTANT(STATUS_INVALID_VALUE) = GUARDPROOF_BLAS_NUMBER(7, 3),
  GUARDPROOF_BLAS_CONSTANT(STATUS_ARCH_MISMATCH) = 8,
  GUARDPROOF_BLAS_CONSTANT(STATUS_MAPPING_ERROR) = GUARDPROOF_BLAS_NUMBER(11, 4),
  GUARDPROOF_BLAS_CONSTANT(STATUS_EXECUTION_FAILED) = GUARDPROOF_BLAS_NUMBER(13, 5),
  GUARDPROOF_BLAS_CONSTANT(STATUS_INTERNAL_ERROR) = GUARDPROOF_BLAS_NUMBER(14, 6),
  GUARDPROOF_BLAS_CONSTANT(STATUS_NOT_SUPPORTED) = GUARDPROOF_BLAS_NUMBER(15, 7),
  GUARDPROOF_BLAS_CONSTANT(STATUS_LICENSE_ERROR) = 16,
};

enum GUARDPROOF_BLAS(ComputeType_t) : int {
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_16F) = GUARDPROOF_BLAS_NUMBER(64, 0),
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_32F) = GUARDPROOF_BLAS_NUMBER(68, 2),
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_32F_FAST_16F) = GUARDPROOF_BLAS_NUMBER(74, 4),
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_32F_FAST_16BF) = GUARDPROOF_BLAS_NUMBER(75, 5),
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_32F_FAST_TF32) = GUARDPROOF_BLAS_NUMBER(77, 6),
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_64F) = GUARDPROOF_BLAS_NUMBER(70, 7),
  GUARDPROOF_BLAS_CONSTANT(COMPUTE_32I) = GUARDPROOF_BLAS_NUMBER(72, 9),
};

enum GUARDPROOF_BLAS(GemmAlgo_t) : int {
  GUARDPROOF_BLAS_CONSTANT(GEMM_DEFAULT) = -1,
  GUARDPROOF_BLAS_CONSTANT(GEMM_DEFAULT_TENSOR_OP) = 99,
};

enum GUARDPROOF_BLAS(FillMode_t) : int {
  GUARDPROOF_BLAS_CONSTANT(FILL_MODE_LOWER) = GUARDPROOF_BLAS_NUMBER(0, 122),
  GUARDPROOF_BLAS_CONSTANT(FILL_MODE_UPPER) = GUARDPROOF_BLAS_NUMBER(1, 121),
};

enum GUARDPROOF_BLAS(DiagType_t) {
  GUARDPROOF_BLAS_CONSTANT(DIAG_NON_UNIT) = GUARDPROOF_BLAS_NUMBER(0, 131),
  GUARDPROOF_BLAS_CONSTANT(DIAG_UNIT) = GUARDPROOF_BLAS_NUMBER(1, 132),
};

enum GUARDPROOF_BLAS(SideMode_t) {
  GUARDPROOF_BLAS_CONSTANT(SIDE_LEFT) = GUARDPROOF_BLAS_NUMBER(0, 141),
  GUARDPROOF_BLAS_CONSTANT(SIDE_RIGHT) = GUARDPROOF_BLAS_NUMBER(1, 142),
};

enum GUARDPROOF_BLAS(PointerMode_t) {
  GUARDPROOF_BLAS_CONSTANT(POINTER_MODE_HOST),
  GUARDPROOF_BLAS_CONSTANT(POINTER_MODE_DEVICE),
};

enum GUARDPROOF_BLAS(Math_t) : int {
  GUARDPROOF_BLAS_CONSTANT(DEFAULT_MATH),
  GUARDPROOF_BLAS_CONSTANT(TENSOR_OP_MATH),
  GUARDPROOF_BLAS_CONSTANT(TF32_TENSOR_OP_MATH) = 3,
};

using GUARDPROOF_BLAS(Handle_t) = struct GUARDPROOF_BLAS(Context)*;

#define GUARDPROOF_BLAS_CALL(name, ...) GUARDPROOF_BLAS(Status_t) GUARDPROOF_BLAS(name)(GUARDPROOF_BLAS(Handle_t) __VA_ARGS__)
#define GUARDPROOF_GEMM(name, ...) \
  extern "C" GUARDPROOF_BLAS_CALL(name, handle, GUARDPROOF_BLAS(Operation_t) transa, GUARDPROOF_BLAS(Operation_t) transb, \
                                  int m, int n, int k, __VA_ARGS__);
#define GUARDPROOF_GEMMS(letter, type)                                                                             \
  GUARDPROOF_GEMM(letter##gemm, const type* alpha, const type* A, int lda, const type* B, int ldb,                 \
                  const type* beta, type* C, int ldc)                                                              \
  GUARDPROOF_GEMM(letter##gemmStridedBatched, const type* alpha, const type* A, int lda, long long strideA,        \
                  const type* B, int ldb, long long strideB, const type* beta, type* C, int ldc, long long strideC, \
                  int batchCount)                                                                                  \
  GUARDPROOF_GEMM(letter##gemmBatched, const type* alpha, const type* const* A, int lda, const type* const* B,     \
                  int ldb, const type* beta, type* const* C, int ldc, int batchCount)

inline GUARDPROOF_BLAS_CALL(Create, *handle) GUARDPROOF_NEW_HANDLE(handle)
inline GUARDPROOF_BLAS_CALL(Destroy) GUARDPROOF_DOES()
inline GUARDPROOF_BLAS_CALL(SetStream, , __guardproof_stream) GUARDPROOF_DOES()
inline GUARDPROOF_BLAS_CALL(SetMathMode, , GUARDPROOF_BLAS(Math_t)) GUARDPROOF_DOES()
inline GUARDPROOF_BLAS_CALL(SetPointerMode, , GUARDPROOF_BLAS(PointerMode_t)) GUARDPROOF_DOES()
inline GUARDPROOF_BLAS_CALL(SetWorkspace, , void*, size_t) GUARDPROOF_DOES()
inline const char* GUARDPROOF_BLAS(GetStatusName)(GUARDPROOF_BLAS(Status_t)) noexcept { return "BLAS status"; }
inline const char* GUARDPROOF_BLAS(GetStatusString)(GUARDPROOF_BLAS(Status_t)) noexcept { return "BLAS status"; }

GUARDPROOF_GEMMS(H, __half)
GUARDPROOF_GEMMS(S, float)
GUARDPROOF_GEMMS(D, double)
#ifdef CU_COMPLEX_H_
GUARDPROOF_GEMMS(C, cuComplex)
GUARDPROOF_GEMMS(Z, cuDoubleComplex)
#endif

// The enumerations come as `int`, since each library takes more than one kind in these places.
GUARDPROOF_GEMM(GemmEx, const void* alpha, const void* A, int Atype, int lda, const void* B, int Btype, int ldb,
                const void* beta, void* C, int Ctype, int ldc, int computeType, int algo)
GUARDPROOF_GEMM(GemmStridedBatchedEx, const void* alpha, const void* A, int Atype, int lda, long long strideA,
                const void* B, int Btype, int ldb, long long strideB, const void* beta, void* C, int Ctype, int ldc,
                long long strideC, int batchCount, int computeType, int algo)

#include <guardproof/blas_routines.inc>

#undef GUARDPROOF_BLAS
#undef GUARDPROOF_BLAS_CONSTANT
#undef GUARDPROOF_BLAS_NUMBER
