// Puts a column of agent.set, packed or as a list.
#pragma once

#include "json/writer.h"

void cw_put_floats(cw_writer *writer, const char *fact, const float *values, size_t count,
                   bool packed);
void cw_put_vectors(cw_writer *writer, const char *fact, const cw_vec3 *values, size_t count,
                    bool packed);
