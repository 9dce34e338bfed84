"""Asking and telling: the one loop between learners and oracles, and the journal that it keeps."""
