"""Where the bytes go, and which of them some GPUs could do without."""
