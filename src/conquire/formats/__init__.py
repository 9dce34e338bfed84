"""Files in and out. `readers` and `writers` list the formats."""
