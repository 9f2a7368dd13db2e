"""LLVM bitcode. `reader` is the way in; `bitstream` is the encoding, and `codes` says what its numbers mean."""
