%# Each line ends in a comma only where another parameter follows.
%for inputs
    %if fold
${is_raw?raw }const ${type} ${is_raw?*}${name}${!last?,}
    %else
${is_raw?raw }const ${type} ${is_raw?*}${name},
    %end
%end
%if !fold
${Out} &out
%end
