"""Encodings, with no idea of a kernel."""
