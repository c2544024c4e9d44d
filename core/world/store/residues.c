#include "world/store/residues.h"

void cw_residue_set(cw_block *block, uint32_t lane, cw_vec3 residue) {
    if (!block->residues) {
        if (cw_magnitude(residue) == 0) {
            return;
        }
        block->residues = cw_allocate(CW_LANES, sizeof *block->residues);
    }
    block->residues[lane] = residue;
}

// Returns the new residue.
static float advance(float *coordinate, float residue, double by) {
    double from = *coordinate;
    double offset = residue + by;
    *coordinate = cw_narrow(from + offset);
    return cw_narrow(offset - (*coordinate - from));
}

void cw_move_by(cw_block *block, uint32_t lane, double x, double y, double z) {
    cw_vec3 *position = &cw_block_vectors(block, &block->table->brain->facts[CW_POSITION])[lane];
    cw_vec3 residue = cw_residue_of(block, lane);
    residue.x = advance(&position->x, residue.x, x);
    residue.y = advance(&position->y, residue.y, y);
    residue.z = advance(&position->z, residue.z, z);
    cw_residue_set(block, lane, residue);
}
