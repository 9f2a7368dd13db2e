"""The code that runs inside the traced program. It is written in `kabi.jit.words`, and Python never calls it."""
