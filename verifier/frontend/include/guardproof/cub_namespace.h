// Opens cub's namespace, which a source may wrap in its own.
#pragma once

#ifdef CUB_NS_PREFIX
#define GUARDPROOF_CUB_BEGIN CUB_NS_PREFIX namespace cub {
#define GUARDPROOF_CUB_END } CUB_NS_POSTFIX
#else
#define GUARDPROOF_CUB_BEGIN namespace cub {
#define GUARDPROOF_CUB_END }
#endif
