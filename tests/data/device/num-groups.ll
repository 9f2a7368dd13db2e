; get_num_groups from the dispatch packet.
target triple = "amdgcn-amd-amdhsa"

declare ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()

define i64 @_Z14get_num_groupsj(i32 %dim) {
entry:
  %valid = icmp ult i32 %dim, 3
  br i1 %valid, label %count, label %other
count:
  %packet = call ptr addrspace(4) @llvm.amdgcn.dispatch.ptr()
  %local.at = getelementptr { i32, [4 x i16], [3 x i32] }, ptr addrspace(4) %packet, i32 0, i32 1, i32 %dim
  %global.at = getelementptr { i32, [4 x i16], [3 x i32] }, ptr addrspace(4) %packet, i32 0, i32 2, i32 %dim
  %narrow = load i16, ptr addrspace(4) %local.at
  %local = zext i16 %narrow to i32
  %global = load i32, ptr addrspace(4) %global.at
  %below = sub i32 %global, 1
  %whole = udiv i32 %below, %local
  %groups = add i32 %whole, 1
  %wide = zext i32 %groups to i64
  ret i64 %wide
other:
  ret i64 1
}
