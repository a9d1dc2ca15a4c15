"""Reading files as people have them."""
