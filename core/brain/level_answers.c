#include "brain/level_answers.h"

#include "base/maths.h"

cw_value cw_answer_on_level(const cw_level *level, const cw_nav_query *query,
                            const cw_level_question *question) {
    cw_nav_point from = cw_nav_point_of(question->from);
    cw_nav_point to = cw_nav_point_of(question->to);
    if (question->op == CW_OP_PATH_LENGTH) {
        return (cw_value){.number = cw_min(cw_nav_measure(query, from, to).length, DBL_MAX)};
    }
    if (question->op == CW_OP_REACHABLE) {
        return (cw_value){.number = cw_nav_reachable(query, from, to)};
    }
    if (question->op == CW_OP_VISIBLE) {
        return (cw_value){.number =
                              cw_nav_visible(level, query->scratch, query->closed, from, to, NULL)};
    }
    if (question->op == CW_OP_IN_ZONE) {
        uint32_t zone = cw_names_find(&level->zone_names, question->zone);
        return (cw_value){.number = zone != CW_NONE && cw_level_in_zone(level, zone, from)};
    }
    assert(question->op == CW_OP_RANDOM_POINT);
    cw_nav_place place;
    cw_nav_random_point(query, from, question->within, question->key, &place);
    return (cw_value){.vector = cw_nav_vec3(place.at)};
}
