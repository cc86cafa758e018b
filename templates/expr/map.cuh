%# The `map` of a reduction or scan.
[&] {
    kiln_mapped<${reduces?kiln_round}${!reduces?0}> mapped;
%for rounds
    ${reduces?if constexpr (kiln_round == ${round}) }{
    %for map
        %include expr/body.cuh
    %end
    }
    %if !reduces
        %for folds
    return mapped.of${number};
        %end
    %end
%end
    ${reduces?return mapped;}
}()
