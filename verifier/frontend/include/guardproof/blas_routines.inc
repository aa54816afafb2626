// The rest of cuBLAS's and hipBLAS's functions, for blas.inc. They take any arguments, and a call is reported by name.

#define GUARDPROOF_DECLARE(name) extern "C" GUARDPROOF_BLAS(Status_t) GUARDPROOF_BLAS(name)(...);
#define GUARDPROOF_LATER_FORMS(name) GUARDPROOF_DECLARE(name##_64) GUARDPROOF_DECLARE(name##_v2) GUARDPROOF_DECLARE(name##_v2_64)
#define _GP_ONE(name) GUARDPROOF_DECLARE(name) GUARDPROOF_LATER_FORMS(name)
#define _GP_REAL(name) _GP_ONE(S##name) _GP_ONE(D##name)
#define _GP_COMPLEX(name) _GP_ONE(C##name) _GP_ONE(Z##name)
#define _GP_EACH(name) _GP_REAL(name) _GP_COMPLEX(name)

// Vectors
_GP_EACH(axpy) _GP_EACH(copy) _GP_EACH(rot) _GP_EACH(rotg) _GP_EACH(scal) _GP_EACH(swap) _GP_REAL(asum) _GP_REAL(dot)
_GP_REAL(nrm2) _GP_REAL(rotm) _GP_REAL(rotmg)
_GP_COMPLEX(dotc) _GP_COMPLEX(dotu) _GP_ONE(Csrot) _GP_ONE(Csscal) _GP_ONE(Zdrot) _GP_ONE(Zdscal) _GP_ONE(Scasum)
_GP_ONE(Scnrm2) _GP_ONE(Dzasum) _GP_ONE(Dznrm2)
_GP_ONE(Isamax) _GP_ONE(Isamin) _GP_ONE(Idamax) _GP_ONE(Idamin) _GP_ONE(Icamax) _GP_ONE(Icamin) _GP_ONE(Izamax)
_GP_ONE(Izamin)
_GP_ONE(AsumEx) _GP_ONE(AxpyEx) _GP_ONE(CopyEx) _GP_ONE(DotEx) _GP_ONE(DotcEx) _GP_ONE(IamaxEx) _GP_ONE(IaminEx)
_GP_ONE(Nrm2Ex) _GP_ONE(RotEx) _GP_ONE(RotgEx)
_GP_ONE(RotmEx) _GP_ONE(RotmgEx) _GP_ONE(ScalEx) _GP_ONE(SwapEx)

// A matrix and a vector
_GP_EACH(gbmv) _GP_EACH(gemv) _GP_EACH(symv) _GP_EACH(syr) _GP_EACH(syr2) _GP_EACH(tbmv) _GP_EACH(tbsv) _GP_EACH(tpmv)
_GP_EACH(tpsv) _GP_EACH(trmv) _GP_EACH(trsv)
_GP_REAL(ger) _GP_REAL(sbmv) _GP_REAL(spmv) _GP_REAL(spr) _GP_REAL(spr2)
_GP_COMPLEX(gerc) _GP_COMPLEX(geru) _GP_COMPLEX(hbmv) _GP_COMPLEX(hemv) _GP_COMPLEX(her) _GP_COMPLEX(her2)
_GP_COMPLEX(hpmv) _GP_COMPLEX(hpr) _GP_COMPLEX(hpr2)
#define _GP_MIXED(name) _GP_EACH(name) _GP_ONE(HSH##name) _GP_ONE(HSS##name) _GP_ONE(TSS##name) _GP_ONE(TST##name)
_GP_MIXED(gemvBatched) _GP_MIXED(gemvStridedBatched)

// Matrices
_GP_EACH(dgmm) _GP_EACH(geam) _GP_EACH(symm) _GP_EACH(syr2k) _GP_EACH(syrk) _GP_EACH(syrkx) _GP_EACH(trmm)
_GP_EACH(trsm) _GP_EACH(trsmBatched) _GP_EACH(tpttr)
_GP_EACH(trttp) _GP_EACH(gelsBatched) _GP_EACH(geqrfBatched) _GP_EACH(getrfBatched) _GP_EACH(getriBatched)
_GP_EACH(getrsBatched) _GP_EACH(matinvBatched)
_GP_REAL(gemmGroupedBatched) _GP_COMPLEX(gemm3m) _GP_COMPLEX(hemm) _GP_COMPLEX(her2k) _GP_COMPLEX(herk)
_GP_COMPLEX(herkx)
_GP_ONE(SgemmEx) _GP_ONE(CgemmEx) _GP_ONE(Cgemm3mEx) _GP_ONE(Cgemm3mBatched) _GP_ONE(Cgemm3mStridedBatched)
_GP_ONE(CherkEx) _GP_ONE(Cherk3mEx)
_GP_ONE(CsyrkEx) _GP_ONE(Csyrk3mEx) _GP_ONE(GemmBatchedEx) _GP_ONE(GemmGroupedBatchedEx) _GP_ONE(Uint8gemmBias)
#define _GP_GEMMS(letter) \
  GUARDPROOF_LATER_FORMS(letter##gemm) GUARDPROOF_LATER_FORMS(letter##gemmBatched) GUARDPROOF_LATER_FORMS(letter##gemmStridedBatched)
_GP_GEMMS(H) _GP_GEMMS(S) _GP_GEMMS(D) _GP_GEMMS(C) _GP_GEMMS(Z) GUARDPROOF_LATER_FORMS(GemmEx)
GUARDPROOF_LATER_FORMS(GemmStridedBatchedEx)

// Copies and settings
#define _GP_BOTH(name) _GP_ONE(Get##name) _GP_ONE(Set##name)
_GP_BOTH(Matrix) _GP_BOTH(MatrixAsync) _GP_BOTH(Vector) _GP_BOTH(VectorAsync) _GP_BOTH(AtomicsMode)
_GP_BOTH(SmCountTarget) _GP_BOTH(LoggerCallback)
_GP_BOTH(EmulationStrategy) _GP_BOTH(EmulationSpecialValuesSupport) _GP_BOTH(FixedPointEmulationMantissaBitCountPointer)
_GP_BOTH(FixedPointEmulationMantissaBitOffset) _GP_BOTH(FixedPointEmulationMantissaControl)
_GP_BOTH(FixedPointEmulationMaxMantissaBitCount)
_GP_ONE(GetMathMode) _GP_ONE(GetPointerMode) _GP_ONE(GetProperty) _GP_ONE(GetStream) _GP_ONE(GetVersion)
_GP_ONE(LoggerConfigure)
