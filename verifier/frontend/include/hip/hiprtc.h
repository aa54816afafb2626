// HIP's run-time compiler.
#pragma once

#include <guardproof/rtc.h>
#include <hip/hip_runtime.h>

GUARDPROOF_RTC(hiprtc, HIPRTC)
GUARDPROOF_RTC_CODE(hiprtc, HIPRTC, Code)
