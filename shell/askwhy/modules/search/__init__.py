"""Find paths."""
