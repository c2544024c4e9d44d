// The kinds of task. Each layer expands this list, so a kind that lacks one of its parts does not
// compile or link. For a kind NAME in the section SECTION, those are:
//
//   cw_NAME                the compiled form, which begins with `name` and `task` (brain/tasks.h)
//   cw_NAME_reader         reads it from JSON (proto/reader/tasks)
//   cw_NAME_ops            runs, filters, upgrades and explains it (core/world/tasks/kinds)
//   cw_NAME_report         what it explains (world/api/inspect.h), which put_SECTION writes as JSON
//
// What it keeps for each agent is a part of that agent's state (world/store/part_list.h).
#pragma once

#include <stdbool.h>

// X(CONSTANT, NAME, SECTION, ARTICLE, ACTS, CAN_BE_ROOT). ACTS: it performs actions itself.
// CAN_BE_ROOT: one that nothing runs is the brain's root by default. Saves hold tasks in this
// order, so a new kind goes last.
#define CW_EACH_TASK_KIND(X)                                                                       \
    X(CW_TASK_ACTION, action, actions, "an", true, false)                                          \
    X(CW_TASK_GOAL, goal, goals, "a", true, false)                                                 \
    X(CW_TASK_PLANNER, planner, planners, "a", true, true)                                         \
    X(CW_TASK_UTILITY, utility, utilities, "a", false, true)                                       \
    X(CW_TASK_MACHINE, machine, machines, "a", false, true)                                        \
    X(CW_TASK_TREE, tree, trees, "a", false, true)

#define CW_CONSTANT(constant, ...) constant,
typedef enum { CW_EACH_TASK_KIND(CW_CONSTANT) } cw_task_kind;
#undef CW_CONSTANT

typedef struct {
    const char *name, *section;
    const char *with_article; // "an action"
    bool acts, can_be_root;
} cw_task_class;

// NOLINTNEXTLINE(bugprone-macro-parentheses): one term of a sum
#define CW_ONE_MORE(...) +1
enum { CW_TASK_KINDS = 0 CW_EACH_TASK_KIND(CW_ONE_MORE) };
#undef CW_ONE_MORE

extern const cw_task_class cw_task_classes[CW_TASK_KINDS];
