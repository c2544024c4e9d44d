#include "methods/worlds/compressor.h"

#include <zstd.h>

// The fastest level, because a client or a world may wait for it.
enum { COMPRESSION_LEVEL = 1, OUTPUT_STEP = 16384 };

struct cw_compressor {
    ZSTD_CCtx *context;
    cw_writer frame;
    size_t plain_size;
};

cw_compressor *cw_compressor_create(void) {
    cw_compressor *compressor = cw_allocate(1, sizeof *compressor);
    compressor->context = ZSTD_createCCtx();
    if (!compressor->context) {
        abort(); // as cw_allocate does
    }
    ZSTD_CCtx_setParameter(compressor->context, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    return compressor;
}

// Returns how much zstd still has to give out.
static size_t step(cw_compressor *compressor, ZSTD_inBuffer *input, ZSTD_EndDirective directive) {
    ZSTD_outBuffer output = {.dst = cw_writer_reserve(&compressor->frame, OUTPUT_STEP),
                             .size = OUTPUT_STEP};
    size_t pending = ZSTD_compressStream2(compressor->context, &output, input, directive);
    if (ZSTD_isError(pending)) {
        abort(); // it can only have run out of memory
    }
    compressor->frame.length += output.pos;
    return pending;
}

static void take(void *user, const void *bytes, size_t size) {
    cw_compressor *compressor = user;
    ZSTD_inBuffer input = {.src = bytes, .size = size};
    while (input.pos < size) {
        step(compressor, &input, ZSTD_e_continue);
    }
    compressor->plain_size += size;
}

cw_sink cw_compressor_sink(cw_compressor *compressor) {
    return (cw_sink){compressor, take};
}

size_t cw_compressor_finish(cw_compressor *compressor, cw_writer *bytes) {
    while (step(compressor, &(ZSTD_inBuffer){0}, ZSTD_e_end)) {
    }
    size_t plain_size = compressor->plain_size;
    ZSTD_freeCCtx(compressor->context);
    cw_write_bytes(bytes, compressor->frame.bytes, compressor->frame.length);
    cw_writer_free(&compressor->frame);
    free(compressor);
    return plain_size;
}
