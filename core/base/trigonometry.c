#include "base/trigonometry.h"

#include <math.h>
#include <stdbool.h>

static const double PI = 3.14159265358979323846;
static const double LARGEST_EXACT_ANGLE = 1e6;

// The Taylor series of sin(x) / x for a `first` of 2, and of cos(x) for 1, up to an eighth turn.
static double series(double angle, int first) {
    double sum = 1;
    for (int power = first + 16; power >= first; power -= 2) {
        sum = 1 - sum * angle * angle / (power * (power + 1));
    }
    return sum;
}

// The sine of the angle plus so many quarter turns.
static double shifted_sine(double angle, unsigned quarters) {
    // A quarter turn in three parts. The first two have 33 bits, so their multiples are exact.
    static const double parts[] = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2e037073p-69};
    if (fabs(angle) > LARGEST_EXACT_ANGLE) {
        angle = fmod(angle, 2 * PI); // never rounds, so every library agrees
    }
    double whole = round(angle * (2 / PI));
    double rest = angle - whole * parts[0] - whole * parts[1] - whole * parts[2];
    quarters += (unsigned)(int)whole;
    double value = quarters & 1 ? series(rest, 1) : rest * series(rest, 2);
    return (quarters & 2 ? -value : value) + 0.0;
}

double cw_sin(double angle) {
    return shifted_sine(angle, 0);
}

double cw_cos(double angle) {
    return shifted_sine(angle, 1);
}

// For a slope from 0 to 1. One above tan(pi / 8) is measured from the diagonal.
static double arc_tangent(double slope) {
    bool steep = slope > 0.41421356237309503;
    double small = steep ? (slope - 1) / (slope + 1) : slope;
    double sum = 0;
    for (int power = 43; power >= 1; power -= 2) {
        sum = 1.0 / power - sum * small * small;
    }
    return (steep ? PI / 4 : 0) + small * sum;
}

double cw_atan2(double y, double x) {
    if (y == 0) {
        return x < 0 ? PI : 0;
    }
    double angle = fabs(y) > fabs(x) ? PI / 2 - arc_tangent(fabs(x / y)) : arc_tangent(fabs(y / x));
    angle = x < 0 ? PI - angle : angle;
    return (y < 0 ? -angle : angle) + 0.0;
}
