#include "server/config/source_files.h"

#include "level/reader.h"
#include "scenario/scenario.h"
#include "server/config/examples.h"
#include "server/os/files.h"
#include "server/os/log.h"
#include "json/read.h"

enum { LARGEST_FILE = 256 << 20 };

void cw_sources_free(cw_sources *sources) {
    CW_FREE_VECTOR(sources->lines);
    CW_FREE_VECTOR(sources->paths);
    cw_arena_free(&sources->arena);
}

void cw_sources_print(cw_sources *sources, FILE *stream) {
    for (size_t i = 0; i < sources->lines.count; i++) {
        (void)fprintf(stream, "%s\n", sources->lines.items[i]);
    }
    sources->lines.count = 0;
}

static void report(cw_sources *sources, const cw_source_file *document, cw_error error,
                   bool warning) {
    if (document->json) {
        cw_json_locate(document->text, document->length, &error);
    }
    cw_writer line = {0};
    cw_write_printable(&line, document->path);
    if (error.line) {
        cw_write_format(&line, ":%u:%u", error.line, error.column);
    }
    cw_write_format(&line, ": %s: ", warning ? "warning" : "error");
    if (error.path[0]) {
        cw_write_printable(&line, error.path);
        CW_WRITE_LITERAL(&line, ": ");
    }
    cw_write_printable(&line, error.message);
    CW_PUSH(sources->lines, cw_arena_text(&sources->arena, line.bytes, line.length));
    cw_writer_free(&line);
    *(warning ? &sources->warnings : &sources->errors) += 1;
}

bool cw_sources_fail(cw_sources *sources, const cw_source_file *document, const cw_error *error) {
    report(sources, document, *error, false);
    return false;
}

// On failure `text` is NULL.
static cw_source_file *read_text(cw_sources *sources, const char *path, cw_error *error) {
    cw_arena *arena = &sources->arena;
    cw_source_file *document = CW_NEW(arena, cw_source_file, 1);
    document->path = cw_arena_text(arena, path, strlen(path));
    CW_PUSH(sources->paths, document->path);
    cw_writer contents = {0};
    const cw_embedded_file *built_in = cw_example_at(path);
    if (built_in) {
        cw_write_bytes(&contents, built_in->bytes, built_in->size);
    }
    if (built_in || cw_read_file(path, LARGEST_FILE, &contents, error)) {
        document->text = cw_arena_text(arena, cw_writer_text(&contents), contents.length);
        document->length = contents.length;
    }
    cw_writer_free(&contents);
    return document;
}

// On failure `json` is NULL, and `text` too if the file could not be read.
static cw_source_file *read_document(cw_sources *sources, const char *path, cw_error *error) {
    cw_source_file *document = read_text(sources, path, error);
    if (document->text) {
        cw_json_options options = {.file = true,
                                   .max_depth = (uint32_t)sources->limits->json_depth};
        document->json =
            cw_json_parse(&sources->arena, document->text, document->length, options, error);
    }
    return document;
}

const cw_source_file *cw_sources_read_text(cw_sources *sources, const char *path) {
    cw_error error;
    const cw_source_file *file = read_text(sources, path, &error);
    if (file->text) {
        return file;
    }
    sources->unreadable = true;
    report(sources, file, error, false);
    return NULL;
}

const cw_source_file *cw_sources_read(cw_sources *sources, const char *path) {
    cw_error error;
    const cw_source_file *document = read_document(sources, path, &error);
    if (document->json) {
        return document;
    }
    sources->unreadable |= !document->text;
    report(sources, document, error, false);
    return NULL;
}

typedef struct {
    cw_sources *sources;
    const cw_source_file *root;
    cw_names names;
    CW_VECTOR(const cw_source_file *) documents; // by name
} included_files;

static const cJSON *find_include(void *context, const char *name, cw_error *error) {
    included_files *files = context;
    cw_arena *arena = &files->sources->arena;
    const char *path =
        cw_path_beside(arena, files->root->path, cw_arena_format(arena, "%s.json", name));
    cw_error cause;
    const cw_source_file *document = read_document(files->sources, path, &cause);
    if (!document->text) {
        cw_fail(error, CW_NOT_FOUND, "unknown brain '%s': %s: %s", name, path, cause.message);
    } else if (!document->json) {
        report(files->sources, document, cause, false);
        cw_fail(error, CW_INVALID, "the included brain '%s' is not valid JSON", name);
    } else if (cw_names_add(&files->names, name) == files->documents.count) {
        CW_PUSH(files->documents, document);
    }
    return document->json;
}

static void report_findings(const included_files *files, const cw_findings *findings,
                            bool warnings) {
    for (size_t i = 0; i < findings->count; i++) {
        const cw_finding *finding = &findings->items[i];
        uint32_t index = cw_names_find(&files->names, finding->included);
        if (index < files->documents.count) {
            report(files->sources, files->documents.items[index], finding->error, warnings);
        } else if (finding->included[0]) {
            cw_source_file built_in = {
                .path = cw_arena_format(&files->sources->arena, "%s (in the built-in brain '%s')",
                                        files->root->path, finding->included)};
            report(files->sources, &built_in, finding->error, warnings);
        } else {
            report(files->sources, files->root, finding->error, warnings);
        }
    }
}

const cw_brain *cw_sources_compile(cw_sources *sources, const cw_source_file *document) {
    included_files files = {.sources = sources, .root = document};
    cw_brain_limits limits = cw_limits_for_brains(sources->limits);
    cw_brain_options options = {.find = find_include, .context = &files, .limits = &limits};
    cw_brain_report findings = {0};
    const cw_brain *brain = cw_brain_check(document->json, &options, &findings);
    report_findings(&files, &findings.errors, false);
    if (sources->warn) {
        report_findings(&files, &findings.warnings, true);
    }
    cw_brain_report_free(&findings);
    cw_names_free(&files.names);
    CW_FREE_VECTOR(files.documents);
    return brain;
}

static void report_wrong_kind(cw_sources *sources, const cw_source_file *document,
                              const char *cause) {
    cw_error error;
    cw_fail(&error, CW_INVALID, "%s", cause);
    report(sources, document, error, false);
}

const cw_brain *cw_sources_load_brain(cw_sources *sources, const char *path) {
    const cw_source_file *document = cw_sources_read(sources, path);
    if (document && cw_is_scenario(document->json)) {
        report_wrong_kind(sources, document, "this is a scenario, and a brain is needed");
        return NULL;
    }
    return document ? cw_sources_compile(sources, document) : NULL;
}

typedef struct {
    cw_sources *sources;
    const cw_source_file *document;
} scenario_file;

static const cw_brain *load_scenario_brain(void *user, const char *name, cw_error *error) {
    const scenario_file *scenario = user;
    cw_sources *sources = scenario->sources;
    const char *path = cw_path_beside(&sources->arena, scenario->document->path, name);
    cw_error cause;
    const cw_source_file *document = read_document(sources, path, &cause);
    if (!document->text) {
        cw_fail(error, CW_NOT_FOUND, "%s: %s", path, cause.message);
        return NULL;
    }
    cw_fail(error, CW_INVALID, "the brain in %s has errors", path);
    if (!document->json) {
        report(sources, document, cause, false);
        return NULL;
    }
    const cw_brain *brain = cw_sources_compile(sources, document);
    if (!brain || !sources->choose_brain) {
        return brain;
    }
    const cw_brain *chosen = cw_brain_retain(sources->choose_brain(sources->user, brain));
    cw_brain_release(brain);
    return chosen;
}

static const cw_level *load_scenario_level(void *user, const char *name, cw_error *error) {
    const scenario_file *scenario = user;
    cw_sources *sources = scenario->sources;
    const char *path = cw_path_beside(&sources->arena, scenario->document->path, name);
    cw_error cause;
    const cw_source_file *file = read_text(sources, path, &cause);
    if (!file->text) {
        cw_fail(error, CW_NOT_FOUND, "%s: %s", path, cause.message);
        return NULL;
    }
    const cw_level *level = cw_level_read_file(path, file->text, file->length, &cause);
    if (!level) {
        report(sources, file, cause, false);
        cw_fail(error, CW_INVALID, "the level in %s has errors", path);
    }
    return level;
}

static void report_scenario_error(void *user, const cw_error *error) {
    const scenario_file *scenario = user;
    report(scenario->sources, scenario->document, *error, false);
}

cw_hosted *cw_sources_start_scenario(cw_sources *sources, const cw_source_file *scenario,
                                     cw_service *service, const uint64_t *seed) {
    if (cw_json_member(scenario->json, "name") && !cw_json_member(scenario->json, "spawn")) {
        report_wrong_kind(sources, scenario,
                          "this is a brain; a scenario lists it in 'brains' and spawns its agents");
        return NULL;
    }
    scenario_file file = {sources, scenario};
    cw_scenario_options options = {.user = &file,
                                   .load_brain = load_scenario_brain,
                                   .load_level = load_scenario_level,
                                   .seed = seed};
    cw_error error;
    cw_hosted *world = cw_scenario_start(service, scenario->json, &options, &error);
    if (!world) {
        report_scenario_error(&file, &error);
    }
    return world;
}

bool cw_sources_check_scenario(cw_sources *sources, const cw_source_file *scenario) {
    scenario_file file = {sources, scenario};
    cw_scenario_options options = {
        .user = &file, .load_brain = load_scenario_brain, .load_level = load_scenario_level};
    return cw_scenario_check(scenario->json, sources->limits, &options, report_scenario_error);
}
