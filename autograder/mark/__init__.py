"""What a person needs for marking."""
