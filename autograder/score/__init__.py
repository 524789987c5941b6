"""From what the cells did to points, and to feedback that gives nothing away."""
