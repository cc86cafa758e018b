template_files += files(
  'arguments.cu', 'atomic_updates.cuh', 'bins.cuh', 'candidate.cuh', 'checker.cuh', 'fault.cuh', 'generic_bytes.cuh', 'geometry.cuh', 'indexed.cuh', 'item.cuh',
  'neighbours.cuh', 'operand.cuh', 'operator_test.cuh', 'pack.cuh', 'parameters.cu', 'passes.cuh', 'period.cuh', 'ranks.cuh', 'report.cu', 'snapshot.cuh', 'sort_keys.cuh', 'space.cuh', 'stages.cu', 'types.cu', 'updates.cuh',
  'user_code.cu', 'views.cuh',
  'cpu/bins.cu', 'cpu/cached_rows.cu', 'cpu/entry.cu', 'cpu/fold_row.cuh', 'cpu/lines.cuh', 'cpu/map.cu', 'cpu/reduce_columns.cu',
  'cpu/reduce_rows.cu', 'cpu/scan_columns.cu', 'cpu/scan_rows.cu', 'cpu/select.cu', 'cpu/sort.cu', 'cpu/sort_first.cu', 'cpu/walk.cuh',
  'cuda/band.cuh', 'cuda/cluster.cuh', 'cuda/entry.cu', 'cuda/fold.cuh', 'cuda/look_back.cuh',
  'cuda/map.cu', 'cuda/map_bands.cu', 'cuda/map_ragged_tiles.cu', 'cuda/map_tiles.cu', 'cuda/map_workers.cu',
  'cuda/reduce_columns.cu', 'cuda/reduce_lines.cu', 'cuda/reduce_rows.cu', 'cuda/reduce_short_rows.cu',
  'cuda/resident_rows.cu', 'cuda/scan_columns.cu', 'cuda/scan_tiles.cu',
  'cuda/bin_share.cuh', 'cuda/bins_atomic.cu', 'cuda/bins_private.cu', 'cuda/bins_sorted.cu', 'cuda/post_bins.cuh',
  'cuda/key_tile.cuh', 'cuda/radix.cuh', 'cuda/select.cu', 'cuda/sort_digits.cu', 'cuda/sort_first.cu', 'cuda/sort_places.cu', 'cuda/sort_tiles.cu',
  'cuda/split.cuh', 'cuda/staging.cuh', 'cuda/strips.cuh', 'cuda/team.cuh', 'cuda/warp.cuh')
