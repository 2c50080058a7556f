"""Checking a student's working, line by line."""
