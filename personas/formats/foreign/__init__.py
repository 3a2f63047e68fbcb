"""Other programs' personas, each turned into our folder."""
