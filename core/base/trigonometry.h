// Angles in radians, to the same bits on every CPU, which the C library does not promise.
#pragma once

// Within 3e-16 of the truth for angles up to a million. Larger ones lose accuracy in proportion.
double cw_sin(double angle);
double cw_cos(double angle);
// In (-pi, pi], and 0 at the origin.
double cw_atan2(double y, double x);
