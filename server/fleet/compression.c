#include "server/fleet/compression.h"

#include <zstd.h>

enum { LEVEL = 1 };

cw_row_compressor *cw_row_compressor_create(void) {
    cw_row_compressor *compressor = ZSTD_createCCtx();
    if (!compressor) {
        abort();
    }
    return compressor;
}

void cw_row_compressor_destroy(cw_row_compressor *compressor) {
    ZSTD_freeCCtx(compressor);
}

void cw_compress_row(cw_row_compressor *compressor, const cw_writer *plain, cw_writer *frame) {
    size_t room = ZSTD_compressBound(plain->length);
    size_t size = ZSTD_compressCCtx(compressor, cw_writer_reserve(frame, room), room, plain->bytes,
                                    plain->length, LEVEL);
    if (ZSTD_isError(size)) {
        abort(); // with that much room, it can only have run out of memory
    }
    frame->length += size;
}

bool cw_decompress_row(const char *frame, size_t size, cw_writer *plain) {
    unsigned long long length = ZSTD_getFrameContentSize(frame, size);
    // No block of zstd shrinks further, so a damaged header cannot ask for all memory.
    if (length >= ZSTD_CONTENTSIZE_ERROR || length / ZSTD_BLOCKSIZE_MAX > size) {
        return false;
    }
    bool whole = ZSTD_decompress(cw_writer_reserve(plain, length), length, frame, size) == length;
    plain->length += whole ? length : 0;
    return whole;
}
