"""The terms that every family of problems and every front end share."""
