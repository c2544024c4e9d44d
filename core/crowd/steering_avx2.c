#define CW_WIDE_PACKS
#include "crowd/steering.h"

#include "crowd/kernel/step.h"

CW_AVX2 void cw_steer_avx2(cw_crowd *crowd, uint32_t worker, uint32_t first, uint32_t end) {
    steer_places(crowd, worker, first, end);
}
