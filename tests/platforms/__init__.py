"""`make platforms`: the same commands on other systems, processors and Pythons, held to their results here."""
