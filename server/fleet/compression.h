// The store keeps each row of a log as one zstd frame.
#pragma once

#include "json/writer.h"

typedef struct ZSTD_CCtx_s cw_row_compressor;

cw_row_compressor *cw_row_compressor_create(void);
void cw_row_compressor_destroy(cw_row_compressor *compressor);
// Both append.
void cw_compress_row(cw_row_compressor *compressor, const cw_writer *plain, cw_writer *frame);
bool cw_decompress_row(const char *frame, size_t size, cw_writer *plain);
