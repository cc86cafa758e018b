/* Every number that is chosen for speed and not for correctness. Each device points to a table. */
#ifndef KL_BACKEND_TUNING_H
#define KL_BACKEND_TUNING_H

/* For one CUDA skeleton. Each has no use for some fields. */
typedef struct kl_block_tuning {
    int threads;              /* in a block */
    int bytes_in_flight;      /* that a thread loads before it uses any */
    int most_unroll;          /* packs that it may take to get there */
    int blocks_per_processor; /* that a kernel which splits its work aims for */
} kl_block_tuning;

/* For rows that stay in registers. */
typedef struct kl_resident_tuning {
    int accumulator_bytes;  /* the most */
    int least_ragged_packs; /* of a row that takes whole packs though they do not divide it */

    /* Of its row, that a thread holds: in a part of a warp, at most in a warp, and in a block. */
    int lane_bytes, warp_bytes, thread_bytes;
    int most_unroll;

    int threads;         /* in a block whose teams are parts of warps */
    int bytes_in_flight; /* that their lanes take several rows to reach */
    int most_team_rows;
    int staged_bytes; /* of shared memory for such a block, at most */
    int most_staged_length;

    int small_block, large_block; /* threads past which more blocks share a row: long code, short */
    int most_light_steps;         /* of short code */
    int processor_threads;        /* that its registers must leave room for */
    int spare_threads;            /* of those, that are not worth a larger cluster */
    /* How far rows are read ahead for each processor: by parts of warps, and by blocks. */
    int lanes_prefetch_bytes, prefetch_bytes;
} kl_resident_tuning;

/* For keyed reductions. */
typedef struct kl_bin_tuning {
    int copied_bytes;        /* of shared memory that a block fills with copies of its bins */
    int cached;              /* bins that it keeps when not all fit */
    int private_bytes;       /* the most for a warp whose lanes each have all the bins */
    int block_bytes;         /* that the driver takes for each block besides */
    int chain;               /* elements that such a lane folds */
    int warps, band_records; /* that gather sorted tiles: for each processor; from each tile */
} kl_bin_tuning;

typedef struct kl_tuning {
    kl_resident_tuning resident;
    kl_bin_tuning bins;
    kl_block_tuning atomic_bins, private_bins, sorted_bins;
    kl_block_tuning map, map_bands, map_workers, map_tiles, map_ragged_tiles;
    kl_block_tuning reduce_rows, reduce_bands, reduce_short_rows, reduce_columns, reduce_pairs;
    kl_block_tuning reduce_rows_alike;     /* which all use one broadcast row, as in m @ v */
    kl_block_tuning reduce_costly_columns; /* whose totals are costly to join */
    kl_block_tuning scan_columns, scan_tiles, scan_chained_tiles;
    kl_block_tuning select;
    int select_post_bytes, most_select_batch; /* of kept elements that a thread has at once */
    /* For tiles of whole rows; and for long rows, in a small sort, in a large one, and in a large
     * one that carries no indices. */
    kl_block_tuning sort_rows, sort_small, sort_large, sort_bare_keys;
    kl_block_tuning sort_places; /* of which only a few are read */
    /* A sort lists the best so far if it keeps no more than one in `few_places`, and a block's
     * lists fit in `list_bytes`. Each list is then given at least `share_limits` times the limit.
     */
    kl_block_tuning sort_first;
    int few_places, list_bytes, share_limits;
    int small_sort;         /* elements */
    int typical_processors; /* picks skeletons, so that one cache serves a whole architecture */
    int register_bytes;     /* of elements that a thread can hold without spilling */
    int checked_lanes;      /* the pack whose checks cost occupancy, so that a thread takes two */
    int most_lone_loads;    /* for each lane, that leave packs worth having */
    int band_loads;         /* that the user's code may make for all of a band */
    int tile_shared_bytes;
    int least_tile_unroll; /* elements for each thread */
    int least_tile_side;   /* a shorter axis is served well enough by the caches */
    int least_ragged_side; /* along a shorter one, the ends of rows or columns cost too much */
    int ragged_tile_width;

    int short_row_packs;     /* the longest row that a part of a warp reduces */
    int few_short_row_packs; /* the same, where the rows are too few to fill the device */
    int least_alike_packs, most_alike_packs; /* of a row, for reduce_rows_alike */
    int packs_per_lane;                      /* the fewest that a lane of such a part takes */
    int most_tiles_chain;   /* that one thread folds in turn, which bounds rounding error */
    int most_pair_length;   /* the same, where a thread takes a whole row */
    int least_pair_share;   /* of such a row, where lanes share it */
    int least_pair_threads; /* for each processor */
    int least_split_threads;
    int least_row_threads;
    int least_row_bound; /* that a kernel is compiled for, however wide its accumulator */
    int row_passes;      /* that a block makes over its row, where the rows fill the device */
    int lane_accumulator_bytes;  /* that a thread keeps for its pack of columns */
    int block_accumulator_bytes; /* a smaller block leaves each thread more registers */
    int costly_total_bytes;      /* of an accumulator that takes many instructions to join */
    int column_shared_bytes;
    int short_column;       /* the longest that is unrolled less */
    int column_threads;     /* for each processor, that columns are shared among */
    int most_waves;         /* of blocks that split columns */
    int least_wave_steps;   /* that each such block takes */
    int reduce_strip_packs; /* the least width of a block of columns */

    int sweep_strip_bytes;    /* the same, for a block that scans its columns from top to bottom */
    int short_sweep;          /* rows that are swept sooner than tiles could look back */
    int sweep_register_bytes; /* of mapped values that a sweeping thread keeps */
    int scan_tile_bytes;
    int least_thread_slots;         /* of a tile, for each thread */
    int lined_tile_rows, line_rows; /* from so many rows on, a tile has a multiple of the second */
    int scan_tile_row_bytes;
    int least_chained_strips; /* with fewer, tiles would queue up behind each other */
    int whole_row;            /* the most columns that a tile takes all of */
    int least_stretch;        /* elements that a thread scans */
    int node_bytes;           /* of a flat scan's tree of totals */
    int pause_nanoseconds;    /* between looks at a total that is not ready */
    int prefetch_bytes;       /* how far a scan reads ahead, for each processor */

    int kept_block_bytes;    /* the largest freed block that a queue keeps */
    int least_scratch_bytes; /* that a queue keeps for a region, so that small calls do not grow it
                              */
    int gathered_bytes; /* the widest strided view that a download fetches whole, to save a kernel
                         */
    int watch_microseconds; /* that a call spins for a host result, before it asks the driver */

    struct {
        int least_task; /* elements that are worth waking a thread for */
        int tasks_per_thread;
        int most_workers;
        int chunk; /* fixes the order of a fold, whatever the number of threads */
        /* Of accumulators, for a block of columns. A scan's strips are its only tasks. */
        int reduce_strip_bytes, scan_strip_bytes;
        int least_tasks; /* that columns are split into, where they are long enough */
        /* Columns are reduced this many rows at a time, in patches that stay in registers. A
         * patch's width is for accumulators of one byte, up to 16 bytes, and more. */
        int band, byte_patch, patch, wide_patch;
        int interior_piece, edge_piece; /* of a row, near the ends of the interior */
        int spins;           /* that an idle thread waits awake, for the next phase or call */
        int runs_per_thread; /* of neighbouring tasks, that a phase is shared out in */
        int huge_page_bytes; /* the least allocation that asks for huge pages */
    } cpu;
} kl_tuning;

/* Only one GPU has been tuned for, and its table serves all. */
extern const kl_tuning kl_hopper_tuning, kl_cpu_tuning;

#endif
