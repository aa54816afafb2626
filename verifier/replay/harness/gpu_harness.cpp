// The harness for checked code on an NVIDIA GPU.
#include "allocations.cpp"
#include "checked.cpp"
#include "gpu.cpp"
#include "heap.cpp"
#include "launches.cpp"
#include "main.cpp"
#include "marks.cpp"
