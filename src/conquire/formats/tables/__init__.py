"""Sheets of cells, whatever they hold."""
