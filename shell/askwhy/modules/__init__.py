"""Solvers that rules can call."""
