# y[i] += a * x[i], as clang 19 launches it
kernel: __omp_offloading_fe00_5100da_axpy_l17
version: 3
args:
  - {name: n, ptr: 1000, size: 4, map_type: target_param|literal|implicit}
  - {name: "y[0:n]", ptr: 0x7fffffffe2a0, size: 4000, map_type: 0x23}
  - {name: a, ptr: 0x40000000, size: 4, map_type: 0x320}  # 2.0f
  - {name: "x[0:n]", ptr: 0x7fffffffe2c0, size: 4000, map_type: 0x21}
