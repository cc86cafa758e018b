%# An elementwise kernel's operation, or the map of a reduction or scan.
%if fold
[&] {
%end
%for steps
    %if imaginary
    const ${type} ${name}(${literal}, ${imaginary});
    %elif literal
    const ${type} ${name} = ${type}(${literal});
    %elif guard
    (void)&${guard}(
        %for earlier_axes
        0,
        %end
        ${index});
    %elif walk
    const ${type} ${name} = ${walk}.offset_of(${operand});
    %elif condition
    ${type} ${name} = ${operand};
    if (${condition}) {
    %elif assigned
    ${assigned} = ${operand};
    }
    %elif array
    const ${type} ${name} = ${array}.kiln_unchecked(${operand});
    %else
    const ${type} ${name} = ${function}(${operands});
    %end
%end
%for fold
    %if search
    return fold_state{${element}, j};
    %elif moments
    return fold_start(${element});
    %else
    return ${element};
    %end
}()
%end
%if !fold
    out = ${element};
%end
