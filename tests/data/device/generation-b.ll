; One entry point of a device runtime, as generation B has it.
target triple = "nvptx64-nvidia-cuda"

@__omp_rtl_assume_teams_oversubscription = weak addrspace(1) constant i32 0

declare i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
declare i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()

define void @__kmpc_distribute_static_loop_8u(ptr %loc, ptr %fn, ptr %arg, i64 %num_iters, i64 %block_chunk) {
entry:
  %block = call i32 @llvm.nvvm.read.ptx.sreg.ctaid.x()
  %blocks = call i32 @llvm.nvvm.read.ptx.sreg.nctaid.x()
  %first = zext i32 %block to i64
  %stride = zext i32 %blocks to i64
  %assumed = load i32, ptr addrspace(1) @__omp_rtl_assume_teams_oversubscription
  %once = icmp ne i32 %assumed, 0
  %chunked = icmp ugt i64 %block_chunk, 1
  br i1 %chunked, label %done, label %head
head:
  %index = phi i64 [ %first, %entry ], [ %next, %body ]
  %more = icmp ult i64 %index, %num_iters
  br i1 %more, label %body, label %done
body:
  call void %fn(i64 %index, ptr %arg)
  %next = add i64 %index, %stride
  br i1 %once, label %done, label %head
done:
  ret void
}
