"""From the gradebook to totals, feedback, the class report and the LMS."""
