"""What lessons are made with: tasks for their authors, and checks and sliders for students."""
