"""The sizes and alignments of C types."""
