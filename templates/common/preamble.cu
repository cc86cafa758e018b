%# The user's file-scope code, after what it may refer to.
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

