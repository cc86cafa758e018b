%# The `key` of a sort, the `where` of a select, or either or the `map` of a keyed reduction.
%for key
[&] {
    %include expr/body.cuh
    return ${value};
}()
%end
