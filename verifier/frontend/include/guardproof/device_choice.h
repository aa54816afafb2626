// Whether the host has chosen a device. Without that, a launch goes to whichever was current.
#pragma once

// The number of the only GPU. A result that asks for it says so among its assumptions.
extern "C" inline int __guardproof_device_number() noexcept { return 0; }

namespace __guardproof {
// The guards that are alive, and one more once a call has set the device. verifier/execute/launches.py reads it.
inline unsigned device_choices;

inline void choose_device() { device_choices |= 1u << 16; }
}  // namespace __guardproof
