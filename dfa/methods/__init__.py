"""Ways to choose the engine's moves."""
