"""Each vendor's GPUs, and which code loads on them."""
