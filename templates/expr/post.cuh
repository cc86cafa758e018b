%for rounds
${reduces?if constexpr (kiln_round == ${round}) }{
    %for post
        %include expr/body.cuh
    %end
}
%end
