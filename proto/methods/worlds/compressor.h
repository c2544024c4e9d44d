// Compresses a world's stream as it is written, so that the plain stream, which can be as large as
// the world, is never in memory.
#pragma once

#include "world/api/save.h"
#include "json/writer.h"

typedef struct cw_compressor cw_compressor;

cw_compressor *cw_compressor_create(void);
cw_sink cw_compressor_sink(cw_compressor *compressor);
// Appends one zstd frame of all that was written, and frees the compressor. Returns the plain size.
size_t cw_compressor_finish(cw_compressor *compressor, cw_writer *bytes);
