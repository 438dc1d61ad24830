/* Stands in for <immintrin.h>, so that the AVX-512 kernels run on an AVX2 processor, through SIMDe. */
#include_next <immintrin.h>
#ifndef EMULATED_AVX512
#define EMULATED_AVX512

#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/x86/avx512.h>

#include "missing.h"

#define __asm__(...) /* only pins values in registers, which do not exist here */
#undef CS_BEGIN_TARGET
#undef CS_END_TARGET
#define CS_BEGIN_TARGET(features)
#define CS_END_TARGET

#endif
