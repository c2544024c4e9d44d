#include "brain/trees.h"

#define NAME(constant, key) [constant] = (key),
const char *const cw_node_kind_names[CW_NODE_KINDS] = {CW_EACH_NODE_KIND(NAME)};
