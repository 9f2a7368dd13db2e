"""The one model that every format and every source of a launch is read into."""
