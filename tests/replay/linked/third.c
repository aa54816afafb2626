static int padded = 3;
int step_in_c;
__attribute__((constructor)) static void start(void) { step_in_c = padded; }
