#include <cstdio>

extern __device__ int scale;
extern __shared__ int dynamic[];
__device__ int weigh(int);

__global__ void total(int *x) { printf("%d\n", weigh(*x) * scale + dynamic[*x]); }
