"""guardproof: proves the guards of GPU libraries complete, or finds the smallest size that fails."""
