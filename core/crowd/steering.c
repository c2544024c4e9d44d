#include "crowd/kernel/step.h"
