"""A local search for a failing thread. Each point is evaluated exactly, with its floats and its loops."""
