/* The choice among the builds of the vector loops, on x86-64. */
#include <stdlib.h>
#include <string.h>

#include "loops.h"

#ifdef EMULATE_AVX512
#define HAS_AVX512 1
#else
#define HAS_AVX512 (__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl"))
#endif

Path find_path(void) {
    const char *limit = getenv("VCFAST_LOOPS");
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") ||
        !__builtin_cpu_supports("bmi2") || (limit && !strcmp(limit, "baseline")))
        return BASELINE;
    return !HAS_AVX512 || (limit && !strcmp(limit, "avx2")) ? AVX2 : AVX512;
}
