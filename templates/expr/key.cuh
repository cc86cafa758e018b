%# The `key` of a sort, or the `where` of a select.
%for key
[&] {
    %include expr/body.cuh
    return ${value};
}()
%end
