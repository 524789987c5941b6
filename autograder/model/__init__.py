"""What the steps hand to each other: cells, plans, results, settings and the course folder."""
