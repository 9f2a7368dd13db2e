"""What host code hands to LLVM's OpenMP runtime: entries, images and launches."""
