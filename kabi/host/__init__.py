"""Launch sites in host code, found without running it."""
