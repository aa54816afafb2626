// A work item takes READ_UNIT neighbouring pixels of one image through every channel.
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#if READ_UNIT == 1
typedef float unit_t;
#else
typedef JOIN(float, READ_UNIT) unit_t;
#endif

__attribute__((reqd_work_group_size(GROUP, 1, 1)))
__kernel void LrnForwardAcrossChannels(const __global float* x, __global float* y, __global float* scale,
                                       float alpha, float beta, float bias) {
    const int unit = get_global_id(0);
    const int image = get_global_id(2);
#ifdef STOP_EXTRA_THREADS
    if (unit >= UNITS) return;
#endif
    const int base = image * BATCH_STRIDE + unit * READ_UNIT;
    for (int channel = 0; channel < CHANNELS; ++channel) {
        const int first = max(channel - WINDOW / 2, 0);
        const int last = min(channel + WINDOW / 2, CHANNELS - 1);
        unit_t squares = 0.0f;
        for (int other = first; other <= last; ++other) {
            const unit_t value = *(const __global unit_t*)(x + base + other * CHANNEL_STRIDE);
            squares += value * value;
        }
        const int at = base + channel * CHANNEL_STRIDE;
        const unit_t factor = bias + alpha / WINDOW * squares;
        *(__global unit_t*)(scale + at) = factor;
        *(__global unit_t*)(y + at) = *(const __global unit_t*)(x + at) * exp(-beta * log(factor));
    }
}
