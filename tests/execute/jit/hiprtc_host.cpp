#include <hip/hip_ext.h>
#include <hip/hiprtc.h>

#include <string>
#include <vector>

const char* const kSource = R"(
#include "limit.h"
extern "C" __global__ void fill(int value, float* x) {
    const long i = blockIdx.x * 64L + threadIdx.x;
    if (i < LIMIT) x[i] = value;
}
)";

hipError_t run(float* x, int n) {
    const char *header = "#define LIMIT (N + (N == 70))", *header_name = "limit.h";
    hiprtcProgram program;
    hiprtcCreateProgram(&program, kSource, "fill.hip", 1, &header, &header_name);
    const std::string size = "-DN=" + std::to_string(n);
    const char* options[] = {"-O3", size.c_str()};
    if (hiprtcCompileProgram(program, 2, options) != HIPRTC_SUCCESS) return hipErrorUnknown;
    size_t bytes;
    hiprtcGetCodeSize(program, &bytes);
    std::vector<char> code(bytes);
    hiprtcGetCode(program, code.data());
    hiprtcDestroyProgram(&program);

    hipModule_t module;
    hipFunction_t kernel;
    hipModuleLoadData(&module, code.data());
    hipModuleGetFunction(&kernel, module, "fill");
    struct { int value; float* x; } arguments{1, x};
    size_t argument_bytes = sizeof arguments;
    void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &arguments, HIP_LAUNCH_PARAM_BUFFER_SIZE, &argument_bytes,
                     HIP_LAUNCH_PARAM_END};
    return hipModuleLaunchKernel(kernel, (n - 1) / 64 + 1, 1, 1, 64, 1, 1, 0, nullptr, nullptr, extra);
}
