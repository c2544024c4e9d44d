// Every part of an agent's state, in the order in which a save holds them. A part named NAME is
// described by `cw_NAME_part` (parts/part.h), in a file of core/world/parts.
//
// COLUMNS(NAME, TYPE) gives each block a member `TYPE *NAME`, which is NULL where the brain has no
// use for the part. STATE(NAME) is a part that lies in the block itself or in another's columns.
#pragma once

#define CW_AGENT_PARTS(COLUMNS, STATE)                                                             \
    STATE(facts)                                                                                   \
    STATE(tags)                                                                                    \
    STATE(runs)                                                                                    \
    STATE(wakefulness)                                                                             \
    COLUMNS(tiering, cw_tier_columns)                                                              \
    COLUMNS(thoughts, cw_thought_columns)                                                          \
    COLUMNS(machines, cw_machine_columns)                                                          \
    COLUMNS(choices, cw_choice_columns)                                                            \
    COLUMNS(penalties, cw_penalty_columns)                                                         \
    COLUMNS(timers, cw_ticks)                                                                      \
    COLUMNS(bindings, unsigned char)                                                               \
    COLUMNS(channels, cw_channel_columns)                                                          \
    COLUMNS(actions, cw_action_columns)                                                            \
    COLUMNS(aims, cw_aim_columns)                                                                  \
    COLUMNS(goal_states, cw_goal_state)                                                            \
    STATE(sparse)                                                                                  \
    STATE(history)                                                                                 \
    COLUMNS(memories, cw_memory *)                                                                 \
    COLUMNS(steering, cw_steering_columns)                                                         \
    STATE(routes)                                                                                  \
    STATE(residues)                                                                                \
    STATE(fractions)                                                                               \
    COLUMNS(context_points, cw_point_column)                                                       \
    COLUMNS(trees, cw_tree_columns)                                                                \
    COLUMNS(nodes, cw_node_columns)                                                                \
    COLUMNS(node_slots, cw_slot_column)                                                            \
    COLUMNS(resumes, cw_resume_columns)                                                            \
    COLUMNS(outer_values, cw_value_column)
