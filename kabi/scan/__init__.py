"""From a path down to the device images and launches in it."""
