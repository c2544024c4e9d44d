// Steers bodies among their neighbours, by the collision-free speed model of Tordeux, Chraibi and
// Seyfried: neighbours bend a walker's direction, and the spacing ahead sets its speed. Added to
// the model are detours, priorities that break deadlocks, and a bound that keeps steps of any
// length free of collisions. docs/crowds.md describes each.
#pragma once

#include "base/kernels.h"
#include "crowd/storage.h"

typedef struct {
    // Gives an outcome to the bodies from place `first` up to `end`, and moves those that it
    // steers.
    void (*steer)(cw_crowd *crowd, uint32_t worker, uint32_t first, uint32_t end);
} cw_steering_kernels;

CW_KERNEL_TABLES(cw_steering_kernels)
