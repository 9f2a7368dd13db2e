"""This machine: its files and libraries."""
