__device__ __noinline__ int steps(int n) { return n < 2 ? 0 : steps(n - 1) * steps(n - 2) + n; }

extern "C" __global__ void recursive(int *x) { *x = steps(*x); }

extern "C" __global__ void __cluster_dims__(2, 3, 1) staged(int *x) {
  __shared__ int stage[300];
  volatile int own[50];
  own[x[0]] = 1;
  stage[threadIdx.x] = own[x[1]];
  __syncthreads();
  *x = stage[7];
}
