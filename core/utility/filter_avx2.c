#define CW_WIDE_PACKS
#include "utility/filter_lanes.h"
