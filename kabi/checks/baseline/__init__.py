"""What is new since an earlier `check`."""
