"""All code generation with llvmlite."""
