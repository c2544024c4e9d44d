#include "commands.h"

#include "level/reader.h"
#include "scenario/scenario.h"
#include "server/config/level_files.h"

static void check_config(cw_sources *sources, const cw_source_file *document) {
    cw_config config = cw_default_config();
    const cw_limits *limits = sources->limits;
    bool valid = cw_config_read(&config, sources, document);
    sources->limits = &config.limits;
    for (size_t i = 0; valid && i < config.scenarios.count; i++) {
        const cw_source_file *scenario = cw_sources_read(sources, config.scenarios.items[i]);
        if (scenario) {
            cw_sources_check_scenario(sources, scenario);
        }
    }
    sources->limits = limits;
    cw_config_free(&config);
}

static void check_document(cw_sources *sources, const cw_source_file *document) {
    if (cw_is_level(document->json)) {
        cw_level_release(cw_sources_load_level(sources, document->path));
    } else if (cw_is_config(document->json)) {
        check_config(sources, document);
    } else if (cw_is_scenario(document->json)) {
        cw_sources_check_scenario(sources, document);
    } else {
        const cw_brain *brain = cw_sources_compile(sources, document);
        if (brain) {
            cw_brain_release(brain);
        }
    }
}

// A brain may be reached through several files, and is reported once.
static int check_file(const cw_limits *limits, const char *path, bool strict, cw_names *printed) {
    cw_sources sources = {.limits = limits, .warn = true};
    const cw_source_file *document = NULL;
    if (cw_is_foreign_level(path)) {
        cw_level_release(cw_sources_load_level(&sources, path));
    } else {
        document = cw_sources_read(&sources, path);
    }
    int status = sources.unreadable ? CW_EXIT_USAGE : CW_EXIT_SUCCESS;
    if (document) {
        check_document(&sources, document);
    }
    for (size_t i = 0; i < sources.lines.count; i++) {
        if (cw_names_find(printed, sources.lines.items[i]) == CW_NONE) {
            cw_names_add(printed, sources.lines.items[i]);
            (void)puts(sources.lines.items[i]);
        }
    }
    if (!status && (sources.errors || (strict && sources.warnings))) {
        status = CW_EXIT_NEGATIVE;
    }
    cw_sources_free(&sources);
    return status;
}

static int check(cw_invocation *invocation, void *strict) {
    cw_names printed = {0};
    int worst = CW_EXIT_SUCCESS;
    for (size_t i = 0; i < invocation->operands.count; i++) {
        int status = check_file(&invocation->config.limits, invocation->operands.items[i],
                                *(const bool *)strict, &printed);
        worst = status > worst ? status : worst;
    }
    cw_names_free(&printed);
    return worst;
}

int cw_command_check(char **arguments) {
    cw_invocation invocation;
    bool strict = false;
    const cw_cli_flag flags[] = {
        {"strict", NULL, "Fail on warnings too", .on = &strict},
        cw_config_flag(&invocation),
    };
    const cw_cli_usage usage = {
        "check",
        "FILE...",
        "Print every error and warning in brains, scenarios, levels and configs, and in\n"
        "the files that they name. Exits with 1 when there is an error.",
        .min_operands = 1,
        .max_operands = SIZE_MAX,
        .flags = flags,
        .flag_count = CW_COUNT_OF(flags)};
    return cw_invoke(&invocation, &usage, arguments, check, &strict);
}
