// One user of a header. With -DWIDE its struct has gained a field. Only `blend` takes the struct.
#ifndef __NVCC__
#define __global__ __attribute__((global))
struct dim3 {
  unsigned x, y, z;
  constexpr dim3(unsigned x = 1) : x(x), y(1), z(1) {}
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct ihipStream_t *);
extern "C" int __hipPushCallConfiguration(dim3, dim3, __SIZE_TYPE__ = 0, struct ihipStream_t * = 0);
extern "C" int cudaLaunchKernel(const void *, dim3, dim3, void **, __SIZE_TYPE__, struct CUstream_st *);
extern "C" unsigned __cudaPushCallConfiguration(dim3, dim3, __SIZE_TYPE__ = 0, void * = 0);
#endif
#ifndef LINKAGE
#define LINKAGE
#endif

struct Mix {
  float share;
#ifdef WIDE
  float bias;
#endif
};

namespace v2 {
template <class T> LINKAGE __global__ void clear(T *out) { *out = 0; }
template <class T> LINKAGE __global__ void blend(T *out, Mix mix) { *out *= mix.share; }
template <class T> LINKAGE __global__ void twice(T *out) { *out *= 2; }
} // namespace v2

extern "C" __attribute__((visibility("default"))) void ENTRY(float *out) {
  v2::clear<<<1, 1>>>(out);
  v2::blend<<<1, 1>>>(out, Mix{});
  v2::twice<<<1, 1>>>(out);
}
