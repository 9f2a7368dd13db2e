// With CROSSED, the host pass instantiates scale<64> and the device passes scale<128>.
#ifndef __NVCC__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1) : x(x), y(1), z(1) {}
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct ihipStream_t *);
extern "C" int __hipPushCallConfiguration(dim3, dim3, __SIZE_TYPE__ = 0, struct ihipStream_t * = 0);
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct CUstream_st *);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, __SIZE_TYPE__ = 0, void * = 0);
#endif

#if defined(CROSSED) && (defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__))
constexpr int width = 128;
#else
constexpr int width = 64;
#endif

namespace UNIT {
__device__ float factor = 2;
template <int Width> __global__ void scale(float *x) { x[Width] *= factor; }
__global__ void clear(float *x) { *x = 0; }
__global__ void raise(float *x) { *x += 1; }

void run(float *x) {
  clear<<<1, 32>>>(x);
  scale<width><<<1, 32>>>(x);
}
}
