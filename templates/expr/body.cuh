%# The steps of one pass.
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
    %elif stored
    ${stored} = ${operand};
    %elif memo
    const float ${name} = memo.${memo}.or_else(${operand});
    %elif divisor
    const float ${name} = ${divisor}.divide(${operand}, trial);
    %elif opens_loop
    ${opens_loop}::Element ${name}[${operand}];
    KILN_UNROLL
    for (int step = 0; step < ${operand}; step++) {
    %elif stepped
        %if is_packed
    const ${type} ${name} = ((const ${Stored} *)__builtin_assume_aligned(&${stepped}[i], 16))[step];
        %else
    const ${type} ${name} = ((const ${Stored} *)&${stepped}[i])[step * ${operand}];
        %end
    %elif closes_loop
    ${closes_loop}[step] = ${operand};
    }
    const auto ${name} = ${fold}::of_all<${length}>(${closes_loop}, 1);
    %elif total
        %if search
    const ${type} ${name} = ${total}.index;
        %elif moments
    const ${type} ${name} = ${std?sqrt}(${total}.squares / (${operand} > ${ddof} ? double(${operand}) - (${ddof}) : 0.0));
        %else
    const ${type} ${name} = ${total}${mean? / ${Part}(${operand})};
        %end
    %elif array
    const ${type} ${name} = ${array}.kiln_unchecked(${operand});
    %else
    const ${type} ${name} = ${function}(${operands});
    %end
%end
