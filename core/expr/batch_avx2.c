#define CW_WIDE_PACKS
#include "expr/batch_lanes.h"
