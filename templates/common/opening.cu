%# The start of every source: the prelude, then the user's file-scope code.
%if hidden_names
// The user's own declarations take these names from the prelude.
    %for hidden_names
        %if !is_macro
#define ${name} kiln_hidden_${name}
        %end
    %end

%end
%for prelude
    %include ${path}

%end
%for hidden_names
#undef ${name}
%end
%for generics
typedef ${type} ${letter};
%end
%for defines
#define ${name} ${value}
%end
%if preamble

// ---- The user's code
${preamble}
%end

