"""A real package, so that it wins over the stray `tests` that a dependency installs."""
