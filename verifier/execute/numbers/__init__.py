"""Integer and float operations, with the obligations that they make."""
