"""What device code asks of its runtime: static loops, HSA geometry and OpenACC's device types."""
