#define CW_WIDE_PACKS
#include "base/maths_lanes.h"
