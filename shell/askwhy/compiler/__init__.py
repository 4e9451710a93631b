"""From conditions to a join plan to Python source."""
