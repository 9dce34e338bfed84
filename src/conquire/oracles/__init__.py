"""Oracles that are functions or programs, one at a time or many at once."""
