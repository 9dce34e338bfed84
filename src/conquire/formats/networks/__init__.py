"""Other formats of qualitative networks."""
