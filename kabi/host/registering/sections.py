"""The sections that registration starts from."""

WRAPPER_SECTIONS = (".nvFatBinSegment", ".hipFatBinSegment")
CONSTRUCTOR_SECTIONS = (".init_array", ".ctors")
# clang's new offload driver lists the kernels here, and registers them in a loop.
TABLE_SECTIONS = ("llvm_offload_entries", "cuda_offloading_entries", "hip_offloading_entries")
FATBIN_SECTIONS = (".nv_fatbin", "__nv_relfatbin", ".hip_fatbin")
# How a wrapper starts, for CUDA and for HIP.
WRAPPER_MAGICS = (b"\xb1CbF", b"FPIH")
