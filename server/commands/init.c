#include "commands.h"

#include "server/config/examples.h"
#include "server/config/schemas.h"
#include "server/os/files.h"

#include <sys/stat.h>

#define STARTER "starter/"
// The starter files name the repository's schemas; the copies name those beside them.
#define SCHEMAS_IN_REPOSITORY "../../proto/"

typedef struct {
    const char *path;
    cw_writer contents;
} new_file;

typedef CW_VECTOR(new_file) new_files;

static void list_starters(new_files *files, cw_arena *arena, const char *folder) {
    for (const cw_embedded_file *example = cw_example_files; example->name; example++) {
        if (strncmp(example->name, STARTER, strlen(STARTER)) == 0) {
            new_file file = {
                .path = cw_arena_format(arena, "%s/%s", folder, example->name + strlen(STARTER))};
            const char *cut = strstr(example->bytes, SCHEMAS_IN_REPOSITORY);
            cw_write_bytes(&file.contents, example->bytes, (size_t)(cut - example->bytes));
            cw_write_format(&file.contents, "%s", cut + strlen(SCHEMAS_IN_REPOSITORY));
            CW_PUSH(*files, file);
        }
    }
}

static void list_schemas(new_files *files, cw_arena *arena, const char *folder) {
    for (cw_schema_kind kind = 0; kind <= CW_SCHEMA_OF_SCENARIO; kind++) {
        new_file file = {
            .path = cw_arena_format(arena, "%s/schema/%s.json", folder, cw_schema_names[kind])};
        cw_write_schema(&file.contents, kind);
        CW_PUSH(*files, file);
    }
}

static int write_files(const new_files *files, const char *schema_folder) {
    for (size_t i = 0; i < files->count; i++) {
        struct stat status;
        if (lstat(files->items[i].path, &status) == 0) {
            return cw_complain("%s exists already, so nothing was written", files->items[i].path);
        }
    }
    cw_error error;
    if (!cw_make_directory(schema_folder, &error)) {
        return cw_complain("%s: %s", schema_folder, error.message);
    }
    for (size_t i = 0; i < files->count; i++) {
        const new_file *file = &files->items[i];
        if (!cw_replace_file(file->path, file->contents.bytes, file->contents.length, &error)) {
            return cw_complain("%s: %s", file->path, error.message);
        }
        printf("wrote %s\n", file->path);
    }
    return CW_EXIT_SUCCESS;
}

static const char *without_last_slashes(cw_arena *arena, const char *path) {
    size_t length = strlen(path);
    while (length && path[length - 1] == '/') {
        length--;
    }
    return cw_arena_text(arena, path, length);
}

static int initialise(cw_invocation *invocation, void *options) {
    (void)options;
    if (!*invocation->operands.items[0]) {
        return cw_complain("init needs a directory; '.' is the current one");
    }
    cw_arena *arena = &invocation->sources.arena;
    const char *folder = without_last_slashes(arena, invocation->operands.items[0]);
    new_files files = {0};
    list_starters(&files, arena, folder);
    list_schemas(&files, arena, folder);
    int status = write_files(&files, cw_arena_format(arena, "%s/schema", folder));
    if (status == CW_EXIT_SUCCESS) {
        printf("\nIn that directory, try:\n"
               "  clockwork plan woodcutter.json\n"
               "  clockwork run camp.json --seconds 60\n"
               "  clockwork test woodcutter.test.json\n"
               "  clockwork serve camp.json --watch --http 127.0.0.1:7780\n");
    }
    for (size_t i = 0; i < files.count; i++) {
        cw_writer_free(&files.items[i].contents);
    }
    CW_FREE_VECTOR(files);
    return status;
}

int cw_command_init(char **arguments) {
    cw_invocation invocation;
    const cw_cli_usage usage = {
        "init", "DIR",
        "Write a starter brain, scenario and test into DIR, with the schemas that let an\n"
        "editor complete and check them. It replaces no file.",
        .min_operands = 1, .max_operands = 1};
    return cw_invoke(&invocation, &usage, arguments, initialise, NULL);
}
