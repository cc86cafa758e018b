%# The start of every source: the prelude, then the user's file-scope code.
%include common/prelude.cu
%include common/preamble.cu
