"""What host code does, found without running it."""
