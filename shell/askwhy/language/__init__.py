"""From text to a checked program, and back."""
