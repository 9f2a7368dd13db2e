"""LLVM's OpenMP launch ABI: the struct of each version, the upgrade pass, and the runtime's releases."""
