"""The AND-OR goal tree that every solver fills, and its views."""
