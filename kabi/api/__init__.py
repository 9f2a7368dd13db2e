"""One function for each command: the only place where the parts below are composed."""
