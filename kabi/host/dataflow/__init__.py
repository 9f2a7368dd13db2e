"""Follows values through host code. It knows no instruction set, and no function by name."""
