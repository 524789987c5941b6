"""Bringing a course folder up to this version: its format, and the lessons that ship with it."""
