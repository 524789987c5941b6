"""Writing lessons: scaffold, audit, release and upgrade."""
