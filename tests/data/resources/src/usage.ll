target triple = "amdgcn-amd-amdhsa"

@stage = internal addrspace(3) global [300 x i32] poison

define amdgpu_kernel void @staged(i32 %i) "amdgpu-cluster-dims"="2,3,1" {
  %slot = getelementptr i32, ptr addrspace(3) @stage, i32 %i
  store volatile i32 1, ptr addrspace(3) %slot
  ret void
}

define amdgpu_kernel void @growing(i32 %n) {
  %own = alloca i32, i32 %n, addrspace(5)
  store volatile i32 1, ptr addrspace(5) %own
  ret void
}
