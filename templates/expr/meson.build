template_files += files(
  'arithmetic.cuh', 'body.cuh', 'comparisons.cuh', 'fold.cuh', 'indices.cuh', 'maths.cuh',
  'outputs.cuh', 'post.cuh', 'preamble.cuh', 'signature.cuh')
