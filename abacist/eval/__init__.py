"""Data sets, runs and reports."""
