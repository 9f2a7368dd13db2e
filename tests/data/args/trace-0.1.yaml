launches:
  - kernel: "__omp_offloading_fe00_5100da_nothing_l5"
    version: 3
    num_args: 0
    num_teams: [4294967295, 0, 0]
    thread_limit: [0, 0, 0]
    tripcount: 0
    flags: 0
    dyn_cgroup_mem: 0
    args: []
  - kernel: "__omp_offloading_fe00_5100da_widths_l11"
    version: 3
    num_args: 7
    num_teams: [4294967295, 0, 0]
    thread_limit: [0, 0, 0]
    tripcount: 0
    flags: 0
    dyn_cgroup_mem: 0
    args:
      - {map_type: 0x22, size: 8, base: "0x7fff5c549bc0", ptr: "0x7fff5c549bc0"}  # from|target_param
      - {map_type: 0x320, size: 1, base: "0x1", ptr: "0x1"}  # target_param|literal|implicit
      - {map_type: 0x320, size: 2, base: "0x14", ptr: "0x14"}  # target_param|literal|implicit
      - {map_type: 0x320, size: 4, base: "0x12c", ptr: "0x12c"}  # target_param|literal|implicit
      - {map_type: 0x320, size: 8, base: "0xfa0", ptr: "0xfa0"}  # target_param|literal|implicit
      - {map_type: 0x320, size: 4, base: "0x3f000000", ptr: "0x3f000000"}  # target_param|literal|implicit
      - {map_type: 0x320, size: 8, base: "0x3fd0000000000000", ptr: "0x3fd0000000000000"}  # target_param|literal|implicit
  - kernel: "__omp_offloading_fe00_5100da_axpy_l17"
    version: 3
    num_args: 6
    num_teams: [4294967295, 0, 0]
    thread_limit: [0, 0, 0]
    tripcount: 0
    flags: 0
    dyn_cgroup_mem: 0
    args:
      - {map_type: 0x320, size: 4, base: "0x8", ptr: "0x8"}  # target_param|literal|implicit
      - {map_type: 0x23, size: 32, base: "0x7fff5c549ce0", ptr: "0x7fff5c549ce0"}  # to|from|target_param
      - {map_type: 0x4000, size: 8, base: "0x7fff5c549b80", ptr: "0x7fff5c549ce0"}  # attach
      - {map_type: 0x320, size: 4, base: "0x40000000", ptr: "0x40000000"}  # target_param|literal|implicit
      - {map_type: 0x21, size: 32, base: "0x7fff5c549d00", ptr: "0x7fff5c549d00"}  # to|target_param
      - {map_type: 0x4000, size: 8, base: "0x7fff5c549b88", ptr: "0x7fff5c549d00"}  # attach
  - kernel: "__omp_offloading_fe00_5100da_ping_pong_l25"
    version: 3
    num_args: 3
    num_teams: [4294967295, 0, 0]
    thread_limit: [0, 0, 0]
    tripcount: 0
    flags: 0
    dyn_cgroup_mem: 0
    args:
      - {map_type: 0x22, size: 16, base: "0x7fff5c549b60", ptr: "0x7fff5c549b60"}  # from|target_param
      - {map_type: 0x21, size: 16, base: "0x7fff5c549b50", ptr: "0x7fff5c549b50"}  # to|target_param
      - {map_type: 0x320, size: 4, base: "0x0", ptr: "0x0"}  # target_param|literal|implicit
