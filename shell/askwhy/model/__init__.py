"""Values, types, rules and programs as frozen data."""
