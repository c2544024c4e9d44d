// The shipped brains compile without warnings, and damaged copies of them never crash the reader.
#include "base/random.h"
#include "checking.h"
#include "reader/analysis/graph.h"
#include "json/tree.h"
#include "json/writer.h"

#include <glob.h>

typedef CW_VECTOR(char *) texts;
typedef CW_VECTOR(cJSON *) values;

// Ends with a NULL, which is not counted.
static texts read_examples(void) {
    glob_t found;
    cr_assert_eq(glob(CLOCKWORK_SOURCE_DIR "/config/brains/*.json", 0, NULL, &found), 0);
    texts all = {0};
    for (size_t index = 0; index < found.gl_pathc; index++) {
        CW_PUSH(all, read_file(found.gl_pathv[index]));
    }
    CW_PUSH(all, NULL);
    all.count--;
    globfree(&found);
    return all;
}

static void free_examples(texts *all) {
    for (size_t index = 0; index < all->count; index++) {
        free(all->items[index]);
    }
    CW_FREE_VECTOR(*all);
}

Test(examples, compile_without_warnings) {
    texts all = read_examples();
    for (size_t index = 0; index < all.count; index++) {
        checked result = check_with(all.items[index], (const char *const *)all.items, NULL);
        cr_expect(result.brain, "%.200s\n%s", all.items[index], listing(&result.report.errors));
        cr_expect_eq(result.report.warnings.count, 0, "%.200s\n%s", all.items[index],
                     listing(&result.report.warnings));
        forget(&result);
    }
    free_examples(&all);
}

static void collect(cJSON *value, values *all) {
    CW_PUSH(*all, value);
    for (cJSON *item = value->child; item; item = item->next) {
        collect(item, all);
    }
}

// Removes some value, or puts in its place a copy of another or a value of another type.
static void damage(cw_arena *arena, cJSON *root, uint64_t seed) {
    values all = {0};
    collect(root, &all);
    cJSON *container = all.items[cw_hash_combine(seed, 0) % all.count];
    container = container->child ? container : root;
    cJSON *victim =
        cJSON_GetArrayItem(container, (int)(cw_hash_combine(seed, 1) % cw_json_count(container)));
    cJSON *donor = all.items[cw_hash_combine(seed, 2) % all.count];
    uint64_t way = cw_hash_combine(seed, 3) % 8;
    const int types[] = {cJSON_Object, cJSON_Array, cJSON_Number};
    if (way < 7) {
        cJSON *value = way < CW_COUNT_OF(types)    ? cw_json_new(arena, types[way])
                       : way == 3 && donor->string ? cw_json_new_text(arena, donor->string)
                                                   : cw_json_copy(arena, donor);
        cw_json_insert(container, victim, victim->string, value);
    }
    cw_json_detach(container, victim);
    CW_FREE_VECTOR(all);
}

static bool survives(const char *text, const texts *library, uint64_t seed) {
    cw_arena arena = {0};
    cw_error error;
    cJSON *root =
        cw_json_parse(&arena, text, strlen(text), (cw_json_options){.file = true}, &error);
    for (uint64_t blow = 0; blow <= seed % 2 && root->child; blow++) {
        damage(&arena, root, cw_hash_combine(seed, blow));
    }
    cw_writer damaged = {0};
    cw_write_tree(&damaged, root);
    checked result =
        check_with(cw_writer_text(&damaged), (const char *const *)library->items, NULL);
    bool compiled = result.brain;
    if (compiled) {
        const cw_brain *again = cw_brain_compile_text(result.brain->source, NULL, &error);
        cr_assert(again, "%s in %s", error.message, result.brain->source);
        char *drawings[] = {cw_brain_graph(again, CW_GRAPH_DOT),
                            cw_brain_graph(result.brain, CW_GRAPH_DOT)};
        cr_assert_str_eq(drawings[0], drawings[1]);
        free(drawings[0]);
        free(drawings[1]);
        cw_brain_release(again);
    }
    forget(&result);
    cw_writer_free(&damaged);
    cw_arena_free(&arena);
    return compiled;
}

Test(examples, when_damaged_are_refused_or_compile_again_from_their_source) {
    enum { ROUNDS = 2000 };
    texts all = read_examples();
    size_t survivors = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        survivors += survives(all.items[seed / 2 % all.count], &all, seed);
    }
    cr_assert(survivors > 0 && survivors < ROUNDS, "%zu", survivors);
    free_examples(&all);
}
