"""The files that a project keeps for kabi: its configuration and its baseline."""
