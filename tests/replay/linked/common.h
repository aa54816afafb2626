// What both sources instantiate, and a table that the initialisers of each fill.
#pragma once

struct Span {
  int first, count;
};

template <class T>
__host__ __device__ Span span_of(T n) {
  return {0, n};
}

template <class T>
__global__ void mark(T* x) {
  x[0] = 1;
}

inline int& registered() {
  static int count;
  return count;
}
