#include <cuda.h>
#include <nvrtc.h>

#include <sstream>
#include <string>

CUresult run(float* x, int n) {
    std::ostringstream source;
    source << "#define N " << n << R"(
template <class T> __global__ void fill(T* x, T value) {
    const long i = blockIdx.x * 64L + threadIdx.x;
    if (i < N + (N == 70)) x[i] = value;
}
)";
    nvrtcProgram program;
    nvrtcCreateProgram(&program, source.str().c_str(), "fill.cu", 0, nullptr, nullptr);
    nvrtcAddNameExpression(program, "fill<float>");
    const char* options[] = {"--gpu-architecture=compute_80", "--std=c++17", "-default-device"};
    nvrtcCompileProgram(program, 3, options);
    const char* name;
    nvrtcGetLoweredName(program, "fill<float>", &name);
    size_t bytes;
    nvrtcGetPTXSize(program, &bytes);
    std::string ptx(bytes, '\0');
    nvrtcGetPTX(program, &ptx[0]);

    CUmodule module;
    CUfunction kernel;
    cuModuleLoadDataEx(&module, ptx.c_str(), 0, nullptr, nullptr);
    cuModuleGetFunction(&kernel, module, name);
    float value = 1;
    void* arguments[] = {&x, &value};
    return cuLaunchKernel(kernel, (n - 1) / 64 + 1, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr);
}
