"""Launches that are written down: reading them, and writing them back in the user's own spelling."""
