__device__ int scale = 2;
__device__ int weigh(int x) { return x + 1; }
