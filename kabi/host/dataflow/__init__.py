"""Follows values through host code, for any instruction set."""
