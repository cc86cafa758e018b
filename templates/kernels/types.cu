%# Compiled only to learn what the preamble's types are.
%include kernels/generic_bytes.cuh
%include common/opening.cu
%for named_types
using kiln_type_${number} =
${spelling}
;
%end
%include common/closing.cu
%include common/facts.cu
KILN_FACTS(
%for named_types
    kiln::type_fact<kiln_type_${number}>()${!last?,}
%end
)
