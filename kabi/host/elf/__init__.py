"""An ELF file as it would lie in memory, and its functions."""
