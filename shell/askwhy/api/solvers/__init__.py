"""The modules' solvers, called from Python."""
