#include "brain/task_kinds.h"

#include "base/unreachable.h"
#include "brain/brain.h"

#define CLASS(constant, name, section, article, acts, can_be_root)                                 \
    [constant] = {#name, #section, article " " #name, acts, can_be_root},
const cw_task_class cw_task_classes[CW_TASK_KINDS] = {CW_EACH_TASK_KIND(CLASS)};

#define TASK_OF(constant, name, section, ...)                                                      \
    case constant:                                                                                 \
        return brain->section[index].task;

uint32_t cw_task_of(const cw_brain *brain, cw_task_kind kind, uint32_t index) {
    switch (kind) { CW_EACH_TASK_KIND(TASK_OF) }
    CW_UNREACHABLE();
}

#define COUNT_OF(constant, name, ...)                                                              \
    case constant:                                                                                 \
        return brain->name##_count;

uint32_t cw_task_count(const cw_brain *brain, cw_task_kind kind) {
    switch (kind) { CW_EACH_TASK_KIND(COUNT_OF) }
    CW_UNREACHABLE();
}
