%# An elementwise kernel's operation, the `each` of a reduction, or the `post` of a sort.
%for each
    %include expr/body.cuh
%end
