// Prints, as JSON, the largest launches that NVIDIA's cuda_occupancy.h lets fit. It needs no GPU.
#include <cstdio>
#include <cuda_occupancy.h>

// From the programming guide's table of technical specifications.
struct Device {
  int sm;
  int shared_kib_per_sm;
  int registers_per_block = 65536;
  int registers_per_sm = 65536;
};
const Device DEVICES[] = {
    {35, 48}, {37, 112, 65536, 131072}, {50, 64}, {52, 96}, {53, 64, 32768}, {60, 64}, {61, 96}, {62, 64, 32768},
    {70, 96}, {72, 96}, {75, 64}, {80, 164}, {86, 100}, {87, 164}, {88, 100}, {89, 100}, {90, 228},
    {100, 228}, {101, 228}, {103, 228}, {110, 228}, {120, 100}, {121, 100},
};
const int STATIC_SIZES[] = {0, 1, 127, 129, 4000, 8192, 33333, 49151, 49152};
const int DEFAULT_SHARED = 48 * 1024;

cudaOccDeviceProp properties(Device device) {
  cudaOccDeviceProp gpu;
  gpu.computeMajor = device.sm / 10;
  gpu.computeMinor = device.sm % 10;
  gpu.numSms = 1;
  gpu.warpSize = 32;
  gpu.maxThreadsPerBlock = 1024;
  gpu.maxThreadsPerMultiprocessor = 1024;
  gpu.regsPerBlock = device.registers_per_block;
  gpu.regsPerMultiprocessor = device.registers_per_sm;
  gpu.sharedMemPerBlock = DEFAULT_SHARED;
  gpu.sharedMemPerMultiprocessor = device.shared_kib_per_sm * 1024;
  gpu.reservedSharedMemPerBlock = device.sm >= 80 ? 1024 : 0;
  gpu.sharedMemPerBlockOptin =
      device.sm >= 70 ? gpu.sharedMemPerMultiprocessor - gpu.reservedSharedMemPerBlock : DEFAULT_SHARED;
  return gpu;
}

bool fits(const cudaOccDeviceProp &gpu, int threads, int registers, int fixed, int dynamic, bool opts_in) {
  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = 1024;
  kernel.numRegs = registers;
  kernel.sharedSizeBytes = fixed;
  if (opts_in) {
    kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
    kernel.maxDynamicSharedSizeBytes = dynamic;
  }
  cudaOccDeviceState state;
  cudaOccResult result;
  cudaOccError error = cudaOccMaxActiveBlocksPerMultiprocessor(&result, &gpu, &kernel, &state, threads, dynamic);
  return error == CUDA_OCC_SUCCESS && result.activeBlocksPerMultiprocessor > 0;
}

int most_threads(const cudaOccDeviceProp &gpu, int registers) {
  int threads = 0;
  while (fits(gpu, threads + 1, registers, 0, 0, false)) threads++;
  return threads;
}

int most_dynamic(const cudaOccDeviceProp &gpu, int fixed, bool opts_in) {
  int dynamic = 0;
  while (fits(gpu, 32, 16, fixed, dynamic + 1, opts_in)) dynamic++;
  return dynamic;
}

// Each run of register counts with one answer, as [its last count, threads].
void print_threads(const cudaOccDeviceProp &gpu) {
  for (int registers = 1; registers < 255; registers++) {
    int threads = most_threads(gpu, registers);
    if (threads != most_threads(gpu, registers + 1)) printf("[%d,%d],", registers, threads);
  }
  printf("[255,%d]", most_threads(gpu, 255));
}

// Each as [static bytes, dynamic bytes by default, dynamic bytes after opting in].
void print_shared(const cudaOccDeviceProp &gpu) {
  const char *comma = "";
  for (int fixed : STATIC_SIZES) {
    printf("%s[%d,%d,%d]", comma, fixed, most_dynamic(gpu, fixed, false), most_dynamic(gpu, fixed, true));
    comma = ",";
  }
}

int main() {
  const char *before = "{";
  for (Device device : DEVICES) {
    cudaOccDeviceProp gpu = properties(device);
    printf("%s\n\"sm_%d\": {\"threads\": [", before, device.sm);
    print_threads(gpu);
    printf("], \"shared\": [");
    print_shared(gpu);
    printf("]}");
    before = ",";
  }
  printf("\n}\n");
}
