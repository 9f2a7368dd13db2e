"""Collections of files. Nothing is unpacked to disk."""
