"""The fact store and the drivers that reason over it. No input or output happens here."""
