%# Members of the Post of a select or a sort, which runs for one element at a time.

    // Loads the element at `position`, whose place is `its_rank`.
    KILN_INLINE void load_ranked(const Arguments &args, index position, index its_rank) {
        rank = its_rank;
        load(args, position);
    }
%if !sorts

    // The places that every output has room for.
    static KILN_INLINE index room(const Arguments &args) {
        index least = 0x7fffffffffffffff;
    %for operands
        %if ranked
        least = args.${field}.size < least ? args.${field}.size : least;
        %end
    %end
        return least;
    }

    static KILN_INLINE void report_no_room(const Arguments &args, index i, index rank) {
    %for operands
        %if ranked
        if (rank == args.${field}.size)
            return report_fault(args.sink, Fault::subscript, "${label}", i, ${number}, -1, rank, rank);
        %end
    %end
    }
%end
