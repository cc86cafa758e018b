template_files += files(
  'arithmetic.cuh', 'body.cuh', 'comparisons.cuh', 'each.cuh', 'edges.cuh', 'fold.cuh',
  'indices.cuh', 'key.cuh', 'lookups.cuh', 'map.cuh', 'maths.cuh', 'outputs.cuh', 'post.cuh',
  'preamble.cuh', 'rounds.cuh', 'signature.cuh')
subdir('prelude')
