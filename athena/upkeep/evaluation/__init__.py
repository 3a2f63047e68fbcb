"""The persona benchmark: short scenes, played through the real turn and scored by code."""
