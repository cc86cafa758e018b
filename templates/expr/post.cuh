%for fold
    %if search
out = a.index;
    %elif moments
out = ${std?sqrt}(a.squares / (n > ${ddof} ? double(n) - (${ddof}) : 0.0));
    %elif mean
out = a / ${Part}(n);
    %else
out = a;
    %end
%end
