%# An elementwise kernel's operation, or the `each` of a reduction.
%for each
    %include expr/body.cuh
%end
