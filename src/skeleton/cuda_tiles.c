/* Sizes the tiles in which a GPU transposes the inputs of an elementwise call. */
#include "skeleton/cuda.h"

#include <stdlib.h>

/* The axis along which an input lies in memory, if that is not the space's innermost; else -1. */
static int transposed_axis(const kl_draft *draft, const kl_operand *operand) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int inner = stage->space.ndim - 1;
    if (operand->class->use != KL_USE_REGISTER || operand->written ||
        llabs(operand->walk.strides[inner]) <= 1)
        return -1;
    for (int axis = 0; axis < inner; axis++)
        if (llabs(operand->walk.strides[axis]) == 1 &&
            stage->space.lengths[axis] >= kl_tuning_of(draft)->least_tile_side)
            return axis;
    return -1;
}

/* A number that the lanes of a pack must divide, if the input is to move in packs along `axis`. */
static int64_t pack_multiple(const kl_stage *stage, const kl_operand *operand, int axis) {
    if (operand->walk.strides[axis] != 1 || kl_operand_address(operand) % operand->bound->size)
        return 1;
    int64_t multiple = (int64_t)(kl_operand_address(operand) / operand->bound->size);
    for (int other = 0; other < stage->space.ndim; other++)
        multiple |= other == axis ? stage->space.lengths[axis] : operand->walk.strides[other];
    return multiple;
}

static int64_t cell_bytes(const kl_stage *stage, uint64_t transposed, int lanes) {
    int64_t bytes = 0;
    for (int k = 0; k < stage->operand_count; k++)
        if (transposed >> k & 1)
            bytes += kl_divide_up((int64_t)stage->operands[k].bound->size * lanes, KL_WORD_BYTES) *
                     KL_WORD_BYTES;
    return bytes;
}

/* The axis down which the tiles' columns run; -1 if no input is worth transposing. */
static int find_tile_axis(const kl_draft *draft) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int axis = -1, inner = stage->space.ndim - 1;
    if (draft->variant.ranged || stage->space.lengths[inner] < kl_tuning_of(draft)->least_tile_side)
        return -1;
    for (int k = 0; k < stage->operand_count && axis < 0; k++)
        axis = transposed_axis(draft, &stage->operands[k]);
    return axis;
}

/* The inputs that are not transposed. Each costs registers, for its address too. */
static int count_other_inputs(const kl_draft *draft) {
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int others = 0;
    for (const kl_operand *operand = stage->operands;
         operand < stage->operands + stage->operand_count; operand++)
        others += operand->class->transfer != KL_TRANSFER_TRANSPOSED && kl_operand_moves(operand) &&
                  !draft->program->params[operand->param].always_stored;
    return others;
}

/* The only input that is transposed, if it and the outputs could take ragged tiles; or NULL. */
static kl_operand *find_ragged_input(kl_draft *draft, int axis, int lanes) {
    kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    kl_operand *found = NULL;
    for (kl_operand *operand = stage->operands; operand < stage->operands + stage->operand_count;
         operand++) {
        if (operand->neighbours || (operand->written && operand->class->step != KL_STEP_DENSE))
            return NULL;
        if (transposed_axis(draft, operand) != axis)
            continue;
        if (found || operand->walk.strides[axis] != 1 ||
            operand->bound->size * lanes > KL_PACK_BYTES ||
            kl_operand_address(operand) % operand->bound->size)
            return NULL;
        found = operand;
    }
    /* Narrower packs are worth their simpler tiles, down to half the lanes. */
    return found && pack_multiple(stage, found, axis) % (lanes / 2) +
                        stage->space.lengths[stage->space.ndim - 1] % (lanes / 2)
               ? found
               : NULL;
}

static bool choose_ragged_tiles(kl_draft *draft, int axis) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    const kl_block_tuning *own = &tuning->map_ragged_tiles;
    kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int lanes = kl_packs_most_lanes(draft, stage), inner = stage->space.ndim - 1;
    if (lanes < KL_PACK_BYTES / KL_WORD_BYTES || axis != inner - 1 || draft->variant.checked ||
        kl_min(stage->space.lengths[axis], stage->space.lengths[inner]) < tuning->least_ragged_side)
        return false;
    kl_operand *input = find_ragged_input(draft, axis, lanes);
    /* No pack straddles two rows, but the rows of a strided array may start anywhere in one. */
    int64_t head = kl_packs_head(stage, lanes);
    if (!input || !kl_packs_choose(stage, lanes, head))
        return false;
    input->class->transfer = KL_TRANSFER_TRANSPOSED;
    draft->variant.lanes = (uint8_t)lanes;
    draft->variant.threads = (uint16_t)own->threads;
    draft->variant.occupancy = (uint16_t)own->blocks_per_processor;
    draft->variant.width = (uint16_t)tuning->ragged_tile_width;
    draft->variant.unroll =
        (uint8_t)kl_power_of_two_below(own->most_unroll / (1 + count_other_inputs(draft)));
    return true;
}

static bool choose_tiles(kl_draft *draft, int axis) {
    const kl_tuning *tuning = kl_tuning_of(draft);
    kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    int inner = stage->space.ndim - 1;
    uint64_t transposed = 0;
    int64_t multiple = kl_packs_most_lanes(draft, stage) | stage->space.lengths[inner];
    for (int k = 0; k < stage->operand_count; k++)
        if (transposed_axis(draft, &stage->operands[k]) == axis) {
            transposed |= UINT64_C(1) << k;
            multiple |= pack_multiple(stage, &stage->operands[k], axis);
        }
    int64_t room = tuning->tile_shared_bytes / tuning->map_tiles.threads;
    int lanes = (int)(multiple & -multiple);
    /* A thread has a cell for each of its packs, and one more for padding. */
    while (lanes > 1 && room < 2 * cell_bytes(stage, transposed, lanes))
        lanes /= 2;
    if (room < 2 * cell_bytes(stage, transposed, lanes))
        return false;

    kl_space_move_inwards(stage, axis);
    while (!kl_packs_choose(stage, lanes, 0) && lanes > 1)
        lanes /= 2;
    for (int k = 0; k < stage->operand_count; k++)
        if (transposed >> k & 1)
            stage->operands[k].class->transfer = KL_TRANSFER_TRANSPOSED;
    draft->variant.lanes = (uint8_t)lanes;
    draft->variant.threads = (uint16_t)tuning->map_tiles.threads;
    draft->variant.occupancy = (uint16_t)tuning->map_tiles.blocks_per_processor;
    /* A small call keeps its tiles small, so as to use the whole device. */
    int64_t filling = stage->count / (kl_typical_blocks(draft, &tuning->map_tiles) *
                                      tuning->map_tiles.threads * lanes);
    /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): at least one input is transposed */
    int64_t fitting = kl_min(room / cell_bytes(stage, transposed, lanes) - 1,
                             tuning->map_tiles.most_unroll / (1 + 2 * count_other_inputs(draft)));
    kl_choose_unroll(draft, &tuning->map_tiles,
                     kl_min(fitting, kl_max(filling, tuning->least_tile_unroll / lanes)));
    return true;
}

/* The most packs along one side of a tile that has `packs` along the other. */
static int64_t other_side(const kl_variant *variant, int64_t packs) {
    /* NOLINTBEGIN(clang-analyzer-core.DivideZero): a side has at least one pack */
    return kl_min(variant->threads / packs * variant->unroll / variant->lanes,
                  variant->threads / kl_divide_up(packs * variant->lanes, variant->unroll));
    /* NOLINTEND(clang-analyzer-core.DivideZero) */
}

/* cuda/map_tiles.cu says what these mean. */
KL_GEOMETRY(tile_geometry, kl_divisor tiles_across, tiles_down, row_packs, column_packs,
            columns_at_once;
            int64_t rows_at_once;);

/* Tiles are about square. But a short axis is cut evenly, so that no tile is nearly empty. */
static kiln_status lay_out_tiles(kl_draft *draft) {
    const kl_variant *variant = &draft->variant;
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    const int64_t *lengths = &stage->space.lengths[stage->space.ndim - 2];
    int64_t packs[] = {lengths[0] / variant->lanes, lengths[1] / variant->lanes}, sides[2];
    int64_t side =
        1L << __builtin_ctz((unsigned)(variant->threads * variant->unroll / variant->lanes)) / 2;
    int first = packs[1] <= packs[0] || packs[0] >= 4 * side;
    sides[first] = side;
    if (packs[first] < 4 * side)
        sides[first] = kl_divide_up(packs[first], kl_max((packs[first] + side / 2) / side, 1));
    sides[!first] = other_side(variant, sides[first]);
    int64_t down = kl_divide_up(packs[0], sides[0]), across = kl_divide_up(packs[1], sides[1]);
    tile_geometry geometry = {kl_divisor_of(across),
                              kl_divisor_of(down),
                              kl_divisor_of(sides[1]),
                              kl_divisor_of(sides[0]),
                              kl_divisor_of(variant->threads / sides[0]),
                              variant->threads / sides[1]};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, stage->count / (lengths[0] * lengths[1]) * down * across,
                         variant->threads);
}

/* cuda/map_ragged_tiles.cu says what these mean. */
KL_GEOMETRY(ragged_geometry, kl_divisor tiles_across, tiles_down; int64_t head;);

static kiln_status lay_out_ragged_tiles(kl_draft *draft) {
    const kl_variant *variant = &draft->variant;
    const kl_stage *stage = &draft->stages[KL_STAGE_MAP];
    const int64_t *lengths = &stage->space.lengths[stage->space.ndim - 2];
    int sector = 2 * variant->lanes;
    int64_t height = (int64_t)variant->threads * variant->unroll * variant->lanes / variant->width;
    int64_t down = kl_divide_up(lengths[0], height);
    int64_t across = kl_divide_up(lengths[1] + sector - 1, variant->width);
    ragged_geometry geometry = {kl_divisor_of(across), kl_divisor_of(down),
                                kl_packs_head(stage, sector)};
    kl_arguments_begin(draft, &geometry, sizeof geometry);
    return kl_set_launch(draft, stage->count / (lengths[0] * lengths[1]) * down * across,
                         variant->threads);
}

static const kl_skeleton map_tiles = {"kernels/cuda/map_tiles.cu", tile_geometry_fields,
                                      lay_out_tiles, offsetof(kl_tuning, map_tiles),
                                      .transposes = true};
static const kl_skeleton map_ragged_tiles = {
    "kernels/cuda/map_ragged_tiles.cu", ragged_geometry_fields, lay_out_ragged_tiles,
    offsetof(kl_tuning, map_ragged_tiles), .transposes = true};

const kl_skeleton *kl_choose_cuda_tiles(kl_draft *draft) {
    int axis = find_tile_axis(draft);
    if (axis < 0)
        return NULL;
    if (choose_ragged_tiles(draft, axis))
        return &map_ragged_tiles;
    return choose_tiles(draft, axis) ? &map_tiles : NULL;
}
