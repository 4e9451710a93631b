"""A rule-based expert system shell that explains how, why and why not."""
