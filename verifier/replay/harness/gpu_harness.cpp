// The harness for checked code on an NVIDIA GPU.
#include "checked.cpp"
#include "gpu.cpp"
#include "launches.cpp"
#include "main.cpp"
