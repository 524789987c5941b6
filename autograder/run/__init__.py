"""Running a student's cells: in a process of their own, confined and under limits."""
