"""A library to preload, which writes down each call of the OpenMP runtime and passes it on."""
