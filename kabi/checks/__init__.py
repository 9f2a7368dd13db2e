"""The model goes in and findings come out. Nothing here reads a file."""
