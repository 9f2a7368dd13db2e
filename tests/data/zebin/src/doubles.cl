#pragma OPENCL EXTENSION cl_khr_fp64 : enable
kernel void doubles(global double *out, double _1, int null) { *out = *out * _1 + null; }
kernel void _2(global float *out) { *out = 1; }
