function fluence = read_signals(stem, fluence)
%READ_SIGNALS Add the groups /detectors or /channels of STEM.h5, their scales and the sensitivity matrices.
run_program({'convert', [stem, '.h5'], '--only', 'detectors,channels,sensitivity,curve_time,delay,frequency,wavelength'});
arrays = load([stem, '.mat']);
for name = fieldnames(arrays)'
    [group, member] = strtok(name{1}, '_');
    if any(strcmp(group, {'detectors', 'channels'}))
        fluence.(group).(member(2:end)) = arrays.(name{1});
    elseif ~strcmp(group, 'sensitivity')
        fluence.(name{1}) = arrays.(name{1});
    elseif strcmp(member(end - 3:end), 'data')
        fluence.sensitivity.(member(2:4)) = sparse_matrix(arrays, name{1}(1:end - 4));
    elseif ~strncmp(member, '_mu', 3)
        fluence.sensitivity.(member(2:end)) = arrays.(name{1});
    end
end
end

function matrix = sparse_matrix(arrays, prefix)
shape = double(arrays.sensitivity_shape);
rows = repelem(1:shape(1), diff(double(arrays.([prefix, 'indptr'])))');
matrix = sparse(rows', double(arrays.([prefix, 'indices'])) + 1, double(arrays.([prefix, 'data'])), shape(1), shape(2));
end
