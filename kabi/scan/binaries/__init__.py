"""Single files: their host code, and the parts that hold their device code."""
