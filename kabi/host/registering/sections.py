"""The sections that registration starts from."""

WRAPPER_SECTIONS = (".nvFatBinSegment", ".hipFatBinSegment")
CONSTRUCTOR_SECTIONS = (".init_array", ".ctors")
FATBIN_SECTIONS = (".nv_fatbin", "__nv_relfatbin", ".hip_fatbin")
# How a wrapper starts, for CUDA and for HIP.
WRAPPER_MAGICS = (b"\xb1CbF", b"FPIH")
