function fluence = read_signals(stem, fluence, is_sweep)
%READ_SIGNALS Add what STEM.h5 has beyond MCX's files: groups of arrays, their scales and the sensitivity matrices.
groups = {'detectors', 'channels', 'dose', 'probes', 'camera', 'energy'};
scales = {'curve_time', 'delay', 'frequency', 'wavelength', 'label', 'coverage', 'dose_level', 'depth', 'camera_x', 'camera_y'};
wanted = [groups, scales, {'sensitivity'}, repmat({'fluence'}, 1, is_sweep)];
run_program({'convert', [stem, '.h5'], '--only', strjoin(wanted, ',')});
arrays = load([stem, '.mat']);
for name = fieldnames(arrays)'
    [group, member] = strtok(name{1}, '_');
    if any(strcmp(group, groups))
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
