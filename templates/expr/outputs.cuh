%for outputs
${type} &${name}${!last?,}
%end
