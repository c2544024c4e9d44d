#include "utility/filter_lanes.h"

cw_lanes cw_utility_filter(const cw_scorer *scorer, const cw_batch_chooser *chooser,
                           cw_lanes lanes) {
    return cw_utility_kernels_for(chooser->batch->portable)->filter(scorer, chooser, lanes);
}
