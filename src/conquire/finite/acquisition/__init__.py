"""What answers prove, and what becomes of them when the problem changes."""
