"""Code that only guesses. A mistake here can lose a proof or take time, and cannot make a false one."""
