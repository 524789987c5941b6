"""submitted/ into autograded/ and the gradebook: workers grade, and one process writes."""
