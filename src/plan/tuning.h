/* Every number that is chosen for speed and not for correctness. */
#ifndef KL_PLAN_TUNING_H
#define KL_PLAN_TUNING_H

/* For one CUDA skeleton. Each has no use for some fields. */
typedef struct kl_cuda_tuning {
    int threads;              /* in a block */
    int bytes_in_flight;      /* that a thread loads before it uses any */
    int most_unroll;          /* packs that it may take to get there */
    int blocks_per_processor; /* that a kernel which splits its work aims for */
} kl_cuda_tuning;

typedef struct kl_tuning {
    kl_cuda_tuning map, map_workers, map_tiles;
    kl_cuda_tuning reduce_rows, reduce_short_rows, reduce_columns;
    kl_cuda_tuning scan_rows, scan_columns;
    int tile_side;
    int least_tile_side;    /* a shorter axis is served well enough by the caches */
    int short_row_packs;    /* the longest row that a part of a warp reduces */
    int packs_per_lane;     /* the fewest that a lane of such a part takes */
    int most_tiles_chain;   /* that one thread folds in turn, which bounds rounding error */
    int reduce_strip_packs; /* the width of a block of columns */
    int scan_strip_bytes;
    int watch_microseconds; /* that a call spins for a host result, before it asks the driver */

    struct {
        int least_task; /* elements that are worth waking a thread for */
        int tasks_per_thread;
        int most_workers;
        int chunk; /* fixes the order of a fold, whatever the number of threads */
        /* Of accumulators, for a block of columns. A scan's strips are its only tasks. */
        int reduce_strip_bytes, scan_strip_bytes;
        int least_tasks; /* that columns are split into, where they are long enough */
    } cpu;
} kl_tuning;

extern const kl_tuning kl_tuned;

#endif
