#include <cstdio>

__device__ __noinline__ static void give_up() { printf("no code\n"); __trap(); }
__device__ __noinline__ static void work(int *x) { *x = 1; }

extern "C" __global__ void silent(int *x) {
#if __CUDA_ARCH__ >= 900
  *x = 1;
#else
  __trap();
#endif
}
extern "C" __global__ void spoken(int *x) { printf("thread %d\n", threadIdx.x); __trap(); }
extern "C" __global__ void delegating(int *x) { give_up(); }

extern "C" __global__ void guarded(int *x) { if (x) __trap(); }
extern "C" __global__ void storing(int *x) { *x = 1; __trap(); }
extern "C" __global__ void calling(int *x) { work(x); __trap(); }
extern "C" __global__ void empty(int *x) {}
