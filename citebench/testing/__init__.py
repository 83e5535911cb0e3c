"""For authors of plugins: a package to start from, and the checks that every model should pass."""
