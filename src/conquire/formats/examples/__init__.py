"""Assignments, and logs of past projects."""
