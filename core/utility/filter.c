#include "utility/filter_lanes.h"

cw_lanes cw_utility_filter(const cw_scorer *scorer, const cw_batch_chooser *chooser,
                           cw_lanes lanes) {
    if (cw_use_avx2(chooser->batch->portable)) {
        return cw_utility_filter_avx2(scorer, chooser, lanes);
    }
    return filter(scorer, chooser, lanes);
}
