"""Models for people to look at: pictures, pages and notebooks."""
