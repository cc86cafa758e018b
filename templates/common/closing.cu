%# Keeps the user's macros out of the code that follows.
%for user_macros
#undef ${name}
%end
%if user_macros

%end
