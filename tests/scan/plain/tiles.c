int tiles_for(int n) { return n / 128 + (n % 128 != 0); }
