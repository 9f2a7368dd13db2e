"""Which kernels the constructors of a CUDA or HIP file register, and with which fatbin."""
