%for signature
    %if is_output
${type} &${name}${!last?,}
    %else
${is_raw?raw }const ${type} ${is_raw?*}${is_stepped?*}${name}${!last?,}
    %end
%end
