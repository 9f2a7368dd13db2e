// One kernel for each limit that a launch can pass.
extern __shared__ float dynamic[];

extern "C" __global__ void plain(float *out) { out[threadIdx.x] = 1; }

extern "C" __global__ void __launch_bounds__(128) bounded(float *out) { out[threadIdx.x] = 2; }

extern "C" __global__ void __cluster_dims__(2, 2, 1) paired(float *out) { out[threadIdx.x] = 3; }

extern "C" __global__ void staged(float *out) {
  __shared__ float tile[1000];
  tile[threadIdx.x] = dynamic[threadIdx.x] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[999 - threadIdx.x] + dynamic[0];
}

// Volatile keeps the order, so that every value is live at once.
extern "C" __global__ void hungry(volatile float *out) {
  float held[80];
  for (int i = 0; i < 80; i++) held[i] = out[i];
  for (int i = 0; i < 80; i++) out[i] = held[79 - i];
}
