#include "plan/tuning.h"

/* Measured on an H100; docs/performance.md has the method. */
const kl_tuning kl_tuned = {
    /* threads, bytes in flight, most unroll, blocks per processor */
    .map = {256, 32, 4, 0},
    .map_workers = {256, 0, 1, 8},
    .map_tiles = {256, 0, 1, 0},
    .reduce_rows = {512, 64, 8, 8},
    .reduce_short_rows = {256, 64, 8, 0},
    .reduce_columns = {512, 64, 8, 6},
    .scan_rows = {256, 128, 16, 0},
    .scan_columns = {512, 128, 16, 2},
    .tile_side = 64,
    .least_tile_side = 16,
    .short_row_packs = 512,
    .packs_per_lane = 2,
    .most_tiles_chain = 32,
    .reduce_strip_packs = 32,
    .scan_strip_bytes = 128,
    .watch_microseconds = 100,

    .cpu = {.least_task = 16 << 10,
            .tasks_per_thread = 8,
            .most_workers = 64,
            .chunk = 64 << 10,
            .reduce_strip_bytes = 16 << 10,
            .scan_strip_bytes = 4 << 10,
            .least_tasks = 64},
};
