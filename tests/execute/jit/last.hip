extern "C" __global__ void k(float* x) { x[N] = 0; }
