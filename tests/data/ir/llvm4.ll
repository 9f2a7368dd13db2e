target triple = "nvptx64-nvidia-cuda"

%node = type { %link*, i8 }
%link = type { %node, double }

@count = global i32 0

define void @helper(%node* %node) {
  %old = atomicrmw add i32* @count, i32 1 monotonic
  store i32 %old, i32* @count
  ret void
}

define void @walk(i8 %c, %link* byval align 8 %first,
                  %node* %node) {
  call void @helper(%node* %node)
  ret void
}

!nvvm.annotations = !{!0}
!0 = !{void (i8, %link*, %node*)* @walk, !"kernel", i32 1}
