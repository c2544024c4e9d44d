#define CW_WIDE_PACKS
#include "crowd/kernel/step.h"
