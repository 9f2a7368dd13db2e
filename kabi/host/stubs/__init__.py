"""What the launch stubs of CUDA and HIP show of the arguments that they pass."""
