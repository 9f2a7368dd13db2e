// With -DCROSSED, the host has a longer Span and Real than the device.
#ifndef __NVCC__
#define __global__ __attribute__((global))
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long, void *);
#endif

#if defined(CROSSED) && !defined(__HIP_DEVICE_COMPILE__) && !defined(__CUDA_ARCH__)
#define HOST_ONLY(member) member;
#else
#define HOST_ONLY(member)
#endif

struct Span {
  HOST_ONLY(const char *label)
  int first, count;
};
struct Real {
  HOST_ONLY(float error)
  float value;
};
struct Rgb {
  char red, green, blue;
};
struct Large {
  long words[5];
};

__global__ void clear(Span span, int *out) { out[span.first] = span.count; }
__global__ void fill(int *out, Span span) { out[span.count] = span.first; }
extern "C" __global__ void damp(Real factor, float *out) { *out *= factor.value; }
// This one always agrees.
__global__ void paint(Rgb color, bool flag, Large table, int *out) { *out = color.blue + flag + table.words[4]; }
