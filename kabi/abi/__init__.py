"""What each ABI says. Nothing here reads or writes a file."""
