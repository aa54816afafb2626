#include "ops.h"

TORCH_LIBRARY_IMPL(ops, CUDA, m) {
  m.impl("scale", &scale);
  m.impl("scale_rows", TORCH_FN(scale_rows));
  m.impl("lookup", &lookup);
  m.impl("scale_checked", &scale_checked);
  m.impl("no_tail", &no_tail);
}

PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {
#ifdef WITH_CUDA
  m.def("copy_rows", &copy_rows, "Copies rows", py::arg("out"), py::arg("x"));
  m.def("pool", &pool);
  m.def("segments", &segments);
  m.def("doubled", &doubled);
  m.def("by_mode", &by_mode);
#endif
}
