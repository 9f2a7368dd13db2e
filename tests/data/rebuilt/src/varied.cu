// A unit of a library for nvcc or HIP, with kernels that differ in length and in their instructions.
#include "../../gpu/src/prelude.h"

template <int Depth, class T> __device__ T mix(T *data, int at, T value) {
  T here = data[(at * (Depth + UNIT) + Depth * Depth) % 1021];
  if constexpr (Depth == 0) return value + here;
  else if constexpr (Depth % 3 == 0) return mix<Depth - 1>(data, at + 1, here > value ? here - value : value * here);
  else if constexpr (Depth % 7 == 0) return mix<Depth - 1>(data, at + int(here), value / (here + 1));
  else return mix<Depth - 1>(data, at ^ Depth, value * here + T(Depth));
}

template <class T, int N> __global__ void blend(T *data, int at) { data[at] = mix<N>(data, at, T(N + UNIT)); }

template <int N> void list(const void **kernels) {
  kernels[0] = (const void *)blend<float, N>;
  kernels[1] = (const void *)blend<double, N + 1>;
  kernels[2] = (const void *)blend<int, N + 2>;
  if constexpr (N > 9) list<N - 9>(kernels + 3);
}
template void list<27 + 3 * UNIT>(const void **);
