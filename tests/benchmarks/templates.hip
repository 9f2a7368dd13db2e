// A unit of a library that is rich in debug information: templated kernels, and host code that uses containers.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#ifndef __HIP_DEVICE_COMPILE__
#include <map>
#include <sstream>
#include <string>
#include <vector>
#endif

struct dim3 { unsigned x, y, z; };
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);

template <class T, int N> struct View { T *data; int sizes[2]; T scale; };

template <int Depth, class T> __device__ T fold(T *data, int at) {
  T here = data[at + Depth];
  if constexpr (Depth) return here * fold<Depth - 1>(data, at + 1) + here;
  return here;
}

template <class T, int N> __global__ void scale(View<T, N> view, int at) {
  view.data[at] = view.scale * fold<8>(view.data, view.sizes[N % 2]);
}

template <int N> void list(const void **kernels) {
  static View<float, N> host_copy;
  kernels[0] = (const void *)scale<float, N>;
  kernels[1] = &host_copy;
  if constexpr (N % 100) list<N - 1>(kernels + 2);
}
template void list<UNIT * 100 + 99>(const void **);

#ifndef __HIP_DEVICE_COMPILE__
template <int N> std::string describe(std::map<std::string, std::vector<int>> &options) {
  std::ostringstream text;
  for (int value : options["sizes"]) text << value;
  return text.str();
}
template std::string describe<UNIT>(std::map<std::string, std::vector<int>> &);
#endif
