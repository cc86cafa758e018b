%# What a stage passes to one function of the user's. parameters.cu must match.
%for parameters
    %if with_neighbours
            {
    %end
    %if has_snapshot
            {${converts?{{args.${field}${checked?, checker, ${number}, ${proven}}}}}${!converts?{args.${field}${checked?, checker, ${number}, ${proven}}}}, args.${field}_snapshot, ${i}},
    %elif converts
            {{args.${field}${checked?, checker, ${number}, ${proven}}}},
    %elif indexed
            {args.${field}${checked?, checker, ${number}, ${proven}}},
    %elif pointer
            args.${field}${checks?.data},
    %elif counter
            args.${field}.count(index(args.${field}.data), place, v),
    %elif as_words
        %if subscripted
            {args.${field}.unpack(${name}_, v)},
        %else
            args.${field}.unpack(${name}_, v),
        %end
    %elif in_register
        %if subscripted
            {${name}_.lane[v]},
        %else
            ${name}_.lane[v],
        %end
    %elif addressed
        %if subscripted
            {args.${field}.element(place, v)},
        %else
            args.${field}${ranked?.at(rank)}.element(place, v),
        %end
    %else
            args.${field},
    %end
    %if with_neighbours
            {args.${field}_grid, centre(args, v)}},
    %end
%end
%if with_sink
            args.sink,
%end
%if n
            ${n},
%end
%if with_j
            args.${stage}_j.at(place, v),
%end
%if with_shape
            args.${stage}_axes,
%end
%if with_coord
            coordinates(args, v),
%end
