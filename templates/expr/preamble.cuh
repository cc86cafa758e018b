%# One function for each operation and dtype in use. T is the type that it computes in, Part that
%# of T's real part, and Wrapping one in which T's arithmetic cannot overflow.
%for functions
KILN_INLINE ${Result} ${name}(
    %for parameters
        ${type} ${letter}${!last?,}${last?)}
    %end
{
    %if callee
    return ${callee}(a${is_binary?, b});
    %end
    %include expr/arithmetic.cuh
    %include expr/comparisons.cuh
    %include expr/maths.cuh
    %include expr/indices.cuh
    %include expr/lookups.cuh
    %include expr/edges.cuh
}
%end
%for definitions
    %include expr/fold.cuh
%end
%if rounds
    %include expr/rounds.cuh
%end
