// A struct of three bytes, a launch through a pointer, and a store through a pointer that may be null.

//= proved
//: positive = ["n"]
//: buffers.y = "n"
namespace what_launchers_do_in_passing_is_no_fault {
struct Small { char a, b, c; };
struct Arguments { float* y; int n; };
Small small() { return {1, 2, 3}; }
__global__ void store(Arguments p) { if (threadIdx.x < p.n) p.y[threadIdx.x] = 0; }
void run(float* y, int n) {
  auto kernel = store;
  kernel<<<small().a, 64>>>({n % 2 ? y : nullptr, n % 2 * n});
}
}
