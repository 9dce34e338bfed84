"""What constraints are made of: terms, relations, the catalogue, groupings and rules."""
