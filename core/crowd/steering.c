#include "crowd/steering.h"

#include "crowd/kernel/step.h"

void cw_steer(cw_crowd *crowd, uint32_t worker, uint32_t first, uint32_t end) {
    steer_places(crowd, worker, first, end);
}
