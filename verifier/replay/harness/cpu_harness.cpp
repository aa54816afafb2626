// The harness for the CPU, as one unit, so that the check on each access is a single function.
#include "allocations.cpp"
#include "blocks.cpp"
#include "checked.cpp"
#include "cpu.cpp"
#include "heap.cpp"
#include "launches.cpp"
#include "main.cpp"
#include "marks.cpp"
