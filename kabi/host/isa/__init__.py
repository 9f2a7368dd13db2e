"""What each instruction does to the dataflow's state: x86-64, AArch64 and LLVM IR."""
