"""Chat histories from other programs."""
