"""What she knows of her world, and which part of it a moment calls for."""
