"""Our own JSON and YAML."""
