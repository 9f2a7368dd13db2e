"""What `selftest` runs."""
