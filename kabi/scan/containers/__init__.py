"""Containers of device images, and the ways in which they are found."""
