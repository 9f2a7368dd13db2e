# Prints an OpenMP launch for kabi, on x86-64, without the runtime's debug symbols.
# Stop at __tgt_target_kernel, and then: source launch.gdb
set print elements unlimited
set $count = *(int *)($r9 + 4)
printf "$0 = {Version = %d, NumArgs = %d}\n", *(int *)$r9, $count
if $count
  echo ArgBasePtrs\n
  p/x **(long **)($r9 + 8)@$count
  echo ArgPtrs\n
  p/x **(long **)($r9 + 16)@$count
  echo ArgSizes\n
  p/d **(long **)($r9 + 24)@$count
  echo ArgTypes\n
  p/x **(long **)($r9 + 32)@$count
end
