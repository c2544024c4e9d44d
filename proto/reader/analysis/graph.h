// Draws a brain: its machines, what runs beneath what, and which actions serve which goals.
#pragma once

#include "brain/brain.h"

typedef enum { CW_GRAPH_DOT, CW_GRAPH_MERMAID } cw_graph_format;

// The drawing as text, which the caller frees.
char *cw_brain_graph(const cw_brain *brain, cw_graph_format format);
