"""A reader of DWARF 2 to 5 that steps over the entries that nobody asked for.

pyelftools builds an object for every attribute of every entry that it passes. Merely listing the functions of one of
rocSPARSE's code objects takes it 2.3 s for each MB of .debug_info, and that library has 200 MB.
"""
