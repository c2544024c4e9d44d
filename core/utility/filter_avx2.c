#define CW_WIDE_PACKS
#include "utility/filter_lanes.h"

CW_AVX2 cw_lanes cw_utility_filter_avx2(const cw_scorer *scorer, const cw_batch_chooser *chooser,
                                        cw_lanes lanes) {
    return filter(scorer, chooser, lanes);
}
