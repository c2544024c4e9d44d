#include "server/config/file_digests.h"

#include <xxhash.h>

uint64_t cw_brain_digest(const cw_brain *brain) {
    return XXH3_64bits(brain->source, strlen(brain->source));
}

// The source has the brain's name, so equal digests mean equal names.
bool cw_file_digests_has(const cw_file_digests *digests, const cw_brain *brain) {
    uint64_t digest = cw_brain_digest(brain);
    for (size_t i = 0; i < digests->files.count; i++) {
        if (digests->files.items[i].digest == digest) {
            return true;
        }
    }
    return false;
}

void cw_file_digests_add(cw_file_digests *digests, const char *brain, uint64_t digest) {
    CW_PUSH(digests->files, (cw_file_digest){cw_copy_text(brain), digest});
}

void cw_file_digests_remove(cw_file_digests *digests, const char *brain) {
    size_t kept = 0;
    for (size_t i = 0; i < digests->files.count; i++) {
        cw_file_digest file = digests->files.items[i];
        if (strcmp(file.brain, brain) == 0) {
            free(file.brain);
        } else {
            digests->files.items[kept++] = file;
        }
    }
    digests->files.count = kept;
}

void cw_file_digests_free(cw_file_digests *digests) {
    for (size_t i = 0; i < digests->files.count; i++) {
        free(digests->files.items[i].brain);
    }
    CW_FREE_VECTOR(digests->files);
    *digests = (cw_file_digests){0};
}

void cw_file_digests_save(const cw_file_digests *digests, cw_writer *writer) {
    for (size_t i = 0; i < digests->files.count; i++) {
        cw_write_terminated(writer, digests->files.items[i].brain);
        cw_write_word(writer, digests->files.items[i].digest);
    }
}

bool cw_file_digests_load(cw_file_digests *digests, cw_cursor *bytes) {
    cw_file_digests_free(digests);
    while (bytes->left && !bytes->overrun) {
        const char *brain = cw_cursor_text(bytes);
        cw_file_digests_add(digests, brain, cw_cursor_word(bytes));
    }
    return !bytes->overrun;
}
